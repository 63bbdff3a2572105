"""Clears what a killed DVC leaves in the way of the next run. It does not write its own files atomically."""

import json
import logging
import re
import time
from contextlib import suppress
from pathlib import Path

import psutil

# How a whole dvc.lock ends, unless the user has added a stage with no outputs.
_LAST_LINE = re.compile(rb"(?:size|nfiles): \d+\s+\Z")


def recover(folder: Path) -> None:
    with suppress(OSError):
        if _is_abandoned(claims := folder / ".dvc/tmp/rwlock"):
            claims.unlink()
    with suppress(OSError):
        if _is_cut_short(record := folder / "dvc.lock"):
            kept = folder / ".dvc/tmp/dvc.lock.damaged"
            kept.parent.mkdir(exist_ok=True)
            record.replace(kept)
            logging.getLogger(__name__).warning(f"{record} was cut short, and is written anew. The old one is {kept}.")


def _is_abandoned(claims: Path) -> bool:
    try:
        held = json.loads(content := claims.read_bytes())
    except ValueError:
        # A live run would have finished writing it by then.
        time.sleep(1)
        return claims.read_bytes() == content
    readers = (reader for readers in held.get("read", {}).values() for reader in readers)
    holders = {holder["pid"] for holder in (*held.get("write", {}).values(), *readers)}
    try:
        # DVC takes a killed run for a live one until it is reaped, which in a container may be never.
        return bool(holders) and all(psutil.Process(pid).status() == psutil.STATUS_ZOMBIE for pid in holders)
    except psutil.Error:
        return False


def _is_cut_short(record: Path) -> bool:
    content = record.read_bytes()
    if _LAST_LINE.search(content[-64:]) or b"\n<<<<<<< " in content:
        return False
    from dvc.exceptions import DvcException
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA
    from dvc.utils import strictyaml

    try:
        strictyaml.load(str(record), COMPILED_LOCKFILE_SCHEMA)
    except DvcException:
        time.sleep(1)
        return record.read_bytes() == content
    return False
