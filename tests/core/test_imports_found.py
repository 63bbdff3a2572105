import ast
from pathlib import Path

import duckprep
from duckprep.core import fingerprint


def test_the_quick_search_finds_the_imports_that_a_full_parse_does():
    for path in Path(duckprep.__file__).parent.rglob("*.py"):
        assert fingerprint._imports(path) == list(fingerprint._imported_names(ast.parse(path.read_bytes()))), path
