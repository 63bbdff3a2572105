import json

import pytest

from duckprep.cli.main import main


@pytest.fixture
def duckprep(capsys):
    """Runs a command in this process, and gives what it printed: parsed, if that is JSON."""

    def run(*arguments):
        main(list(map(str, arguments)))
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in arguments else printed

    return run
