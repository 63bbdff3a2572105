import subprocess
import sys

CODE = """
import sys
import pyarrow as pa
from duckprep.shards.startup import skip_pandas

skip_pandas()
table = pa.table({"text": pa.array(["你好", None], from_pandas=True)})
assert "pandas" not in sys.modules
assert table.to_pandas()["text"][0] == "你好"
"""


def test_arrow_starts_without_pandas_and_can_still_use_it():
    done = subprocess.run([sys.executable, "-c", CODE], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
