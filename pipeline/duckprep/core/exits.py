"""How a command or a stage ends when something goes wrong: one message, and a status."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from duckprep.core.errors import DuckprepError

ERROR_PREFIX = "duckprep: error: "


@contextmanager
def plain_errors(error_file: str | None = None) -> Iterator[None]:
    """With `error_file`, the message is left there for the process that started this one to show."""
    if sys.stdout is None:
        _fail(f"Standard output is closed. To discard it, send it to {os.devnull}.", error_file)
    try:
        yield
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader has what it wanted, as with `| head`. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except DuckprepError as error:
        _fail(str(error), error_file)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        advice = " Free some space and run again; finished model work is kept." if full else ""
        _fail(f"{where}{error.strerror or error}.{advice}", error_file)


def _fail(message: str, error_file: str | None) -> None:
    if error_file:
        # On a full disk the message is printed after all.
        with suppress(OSError):
            Path(error_file).write_text(message, "utf-8", "backslashreplace")
            sys.exit(1)
    sys.exit(ERROR_PREFIX + message)
