"""Pairs of typed and intended text, for measuring the spelling corrector."""

from pathlib import Path


def ecspell(root, pattern):
    """ECSpell's pairs. The few whose two sides differ in length are kept."""
    return [
        tuple(line.split("\t")[1:])
        for path in sorted(Path(root, "typos/ecspell").glob(pattern))
        for line in path.read_text("utf-8").splitlines()
    ]


def ecspell_train(root):
    """Without the sentences that the test files also hold, whatever their typos or punctuation."""

    def letters(text):
        return "".join(filter(str.isalnum, text))

    tested = {letters(meant) for _, meant in ecspell(root, "*.test")}
    return [pair for pair in ecspell(root, "*.train") if letters(pair[1]) not in tested]
