import argparse

import pytest
from scoring.samples import ADVERSARIAL, TEST, write_split

from duckprep.cli import ratings as ratings_command
from duckprep.cli import score as score_command


@pytest.fixture
def splits(tmp_path):
    write_split(tmp_path / "splits/test", TEST)
    write_split(tmp_path / "splits/adversarial", ADVERSARIAL)
    write_split(tmp_path / "splits/validation", [])
    return tmp_path / "splits"


@pytest.fixture
def lines(tmp_path):
    def write(texts, name="replies.txt"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(text.replace("\n", " ") + "\n" for text in texts), encoding="utf-8")
        return path

    return write


@pytest.fixture
def command(capsys):
    def run(name, *arguments):
        module = {"score": score_command, "ratings": ratings_command}[name]
        parser = argparse.ArgumentParser()
        module.add_arguments(parser)
        module.run(parser.parse_args(list(map(str, arguments))))
        return capsys.readouterr().out

    return run
