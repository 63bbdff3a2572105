"""What the filters share: one line in, one line out."""

import argparse
import codecs
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BufferedIOBase, TextIOWrapper
from pathlib import Path
from typing import TextIO, cast

from duckprep.core.errors import DuckprepError

MAX_LINE_CHARACTERS = 2**24
_READ_BYTES = 2**20


def add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="*", type=Path, help="text; with none, or -, standard input")
    parser.add_argument(
        "--encoding",
        metavar="NAME",
        type=_known_encoding,
        help="the text's, such as gbk or utf-16 (default: utf-8 for a file, the system's for standard input)",
    )


def add_protected_words(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lexicon", metavar="FILE", type=Path, help="words to keep whole and as typed, one a line")


def add_dialect_entries(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lexicon", metavar="FILE", type=Path, help="your own dialect words and their Mandarin")


def protected_words(args: argparse.Namespace) -> list[str]:
    from duckprep.segmentation import read_lexicon

    return read_lexicon(args.lexicon) if args.lexicon else []


def filter_lines(args: argparse.Namespace, work: Callable[[list[str]], Iterable[str]]) -> None:
    """Prints what `work` makes of the lines that the arguments of `add_input` name."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding=_encoding_of(sys.stdout), errors="strict")
    for path in args.files or [Path("-")]:
        for lines in _read(path, args.encoding):
            _write(work(lines))


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{name} is no encoding. Name one such as utf-8, gbk or utf-16.") from None
    return name


def _encoding_of(stream: TextIO) -> str:
    """Python's choice: PYTHONIOENCODING, or else the system's. UTF-8 where that holds no Chinese, like Windows-1252."""
    return stream.encoding if "中".encode(stream.encoding, "ignore") else "utf-8"


def _read(path: Path, encoding: str | None) -> Iterator[list[str]]:
    if str(path) == "-":
        if sys.stdin is None:
            raise DuckprepError("Standard input is closed. Name a file, or pipe the text in.")
        stdin = cast(BufferedIOBase, sys.stdin.buffer)
        yield from _batches(stdin, "standard input", encoding or _encoding_of(sys.stdin))
    elif path.exists():
        with path.open("rb") as stream:
            yield from _batches(stream, str(path), encoding or "utf-8")
    else:
        raise DuckprepError(f"{path}: no such file. To give a text itself, pipe it in: echo TEXT | duckprep …")


def _batches(stream: BufferedIOBase, name: str, encoding: str) -> Iterator[list[str]]:
    """As many lines as have arrived: large batches from a file, and one at a time from a person.

    A line ends at LF or CRLF. A lone CR is part of its line, as it is for `wc` and `paste`.
    """
    done, rest = 0, ""
    try:
        for text in codecs.iterdecode(iter(partial(stream.read1, _READ_BYTES), b""), encoding):
            text = rest + text if done or rest else text.removeprefix("\ufeff")
            *lines, rest = text.replace("\r\n", "\n").split("\n")
            if lines:
                done += len(lines)
                yield lines
            if len(rest) > MAX_LINE_CHARACTERS:
                raise DuckprepError(f"{name}, line {done + 1}: longer than {MAX_LINE_CHARACTERS:,} characters.")
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            done += error.object[: error.start].decode(error.encoding, "replace").count("\n")
        raise DuckprepError(
            f"{name}, line {done + 1}: not {encoding.upper()}. Name its encoding with --encoding: "
            "utf-8, gbk, big5, or utf-16 for a file from PowerShell's `>`."
        ) from None
    if rest:
        yield [rest]


def _write(lines: Iterable[str]) -> None:
    text = "\n".join(lines) + "\n"
    try:
        print(text, end="", flush=True)
    except UnicodeEncodeError as error:
        raise DuckprepError(
            f"Standard output is in {sys.stdout.encoding}, which has no U+{ord(error.object[error.start]):04X}. "
            "Set the environment variable PYTHONIOENCODING to utf-8."
        ) from None
