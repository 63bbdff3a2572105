"""Times in any usual spelling, as milliseconds. Only their differences matter later."""

import math
import re
import unicodedata
import warnings
from collections import Counter
from datetime import datetime, timedelta
from typing import Any

import numpy as np

# A time with no zone is taken as China's, which matters only beside times that have one.
_EPOCH = datetime(1970, 1, 1, 8)
_DAY_MS = 86_400_000
# Numbers from here up count from 1970; smaller ones count from the start of the dialogue.
_EPOCH_SECONDS = 3e8
_SPREADSHEET_DAYS = (30_000, 60_000)
_SPREADSHEET_1970 = 25_569
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_GROUPED = re.compile(r"\d{1,3}(?:([, .'\u202f])\d{3})(?:\1\d{3})+(?:[.,]\d+)?|\d{1,3},\d{3}")
_SPELLED = re.compile(
    r"(?:(\d{1,4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d{1,4})\s*[日号]?)?[\sT,]*(?:(?:星期|周).\s*)?([上下中]午|[早晚]上|凌晨)?\s*"
    r"(?:(\d\d?)\s*[:时点]\s*(\d\d?)分?(?::?(\d\d?))?(?:[.,:](\d{1,9}))?秒?)?\s*([AP]M)?",
    re.IGNORECASE,
)
_DAY_FIRST = re.compile(r"(?:1[3-9]|[23]\d)[-/]\d\d?[-/]\d{4}|\d\d?\.\d\d?\.\d{4}")
_IN_MS = re.compile(r"(?:[^a-zA-Z]ms|Ms|MS|millis\w*|毫秒)\W*$")
_IN_SECONDS = re.compile(r"(?:[^a-zA-Z]s|[sS]ec|[sS]econds|(?<!毫)秒)\W*$")


def is_time(text: str) -> bool:
    if _NUMBER.fullmatch(text):
        return float(text) >= _EPOCH_SECONDS
    return ":" in text and not math.isnan(_spelled(text, False))


def unit_in_name(key: str) -> str | None:
    return "ms" if _IN_MS.search(key) else "s" if _IN_SECONDS.search(key) else None


def milliseconds(values: list[Any], unit: str | None, notes: Counter[str]) -> np.ndarray:
    """Floats, NaN where there is no time. `unit` is that of small numbers, where it is known."""
    spelled = None
    try:
        # NumPy would also read strings, but not all the ways that people write numbers.
        if not set(map(type, values)) <= {int, float, type(None)}:
            raise TypeError
        numbers = np.array(values, np.float64)
    except (TypeError, OverflowError):
        numbers, spelled = _parsed(values, notes)
    numbers[np.abs(numbers) > 1e20] = np.nan
    times = np.select(
        [numbers >= 1e17, numbers >= 1e14, numbers >= 1e11, numbers >= _EPOCH_SECONDS],
        [numbers / 1e6, numbers / 1e3, numbers, numbers * (1 if unit == "ms" else 1e3)],
        np.nan,
    )
    # 20241004114205 is a date, not the year 2611.
    for row in np.flatnonzero(
        ((numbers >= 1.97e13) & (numbers < 2.1e13)) | ((numbers >= 1.97e16) & (numbers < 2.1e16))
    ):
        digits = values[row] if isinstance(values[row], str) else str(int(values[row]))
        times[row] = _spelled(f"{digits[:8]}T{digits[8:14]}.{digits[14:17] or 0}", False)
    if spelled is not None:
        times = np.where(np.isnan(spelled), times, spelled)
    small = numbers < _EPOCH_SECONDS
    # Beside real times, 0 and -1 stand for none.
    if small.any() and (np.isnan(times).all() or numbers[small].max() > 0):
        times[small] = _offsets(numbers[small], unit, notes)
    times[np.abs(times) > 1e15] = np.nan
    return np.rint(times)


def _offsets(numbers: np.ndarray, unit: str | None, notes: Counter[str]) -> np.ndarray:
    if unit is None:
        fractional = bool((numbers % 1).any())
        if fractional and _SPREADSHEET_DAYS[0] < numbers.min() and numbers.max() < _SPREADSHEET_DAYS[1]:
            return (numbers - _SPREADSHEET_1970) * _DAY_MS
        steps = np.diff(numbers)
        # Messages seldom follow each other within 100 ms, or as a rule after 100 s.
        unit = "ms" if (steps > 0).any() and np.median(steps[steps > 0]) >= 100 else "s"
        notes[f"assumed/offsets_in_{unit}"] += 1
    return numbers * (1 if unit == "ms" else 1000)


def _parsed(values: list[Any], notes: Counter[str]) -> tuple[np.ndarray, np.ndarray]:
    numbers, spelled = [math.nan] * len(values), [math.nan] * len(values)
    day_first = any(isinstance(value, str) and _DAY_FIRST.match(value) for value in values[:5000])
    for row, value in enumerate(values):
        if isinstance(value, dict) and len(value) == 1:  # MongoDB's {"$date": ...}
            (value,) = value.values()
        if value is None or not (text := str(value).replace("\0", "").strip()):
            continue
        if text.isdecimal():
            numbers[row], values[row] = float(text), text
            continue
        if text[4:5] == "-" and not math.isnan(time := _spelled(text, day_first)):
            spelled[row] = time
        elif _NUMBER.fullmatch(digits := _ungrouped(text)):
            numbers[row], values[row] = float(digits), digits
        else:
            spelled[row] = _spelled(text, day_first)
            if math.isnan(spelled[row]) and text.lower() not in (
                "null",
                "none",
                "nan",
                "nat",
                "n/a",
                "na",
                "-",
            ):
                notes["times/unreadable"] += 1
    return np.array(numbers), np.array(spelled)


def _ungrouped(text: str) -> str:
    text = unicodedata.normalize("NFKC", text[:64]).strip("'=\"")
    if found := _GROUPED.fullmatch(text):
        text = text.replace(found[1] or ",", "")
    return text.replace(",", ".")


def _spelled(text: str, day_first: bool) -> float:
    try:
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = _loosely(unicodedata.normalize("NFKC", text[:64]).strip("'[]"), day_first)
        return 1000 * (moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds())
    except (ValueError, ArithmeticError):
        return math.nan


def _loosely(text: str, day_first: bool) -> datetime:
    found = _SPELLED.fullmatch(text)
    if not found or not (found[1] or found[5]):
        if not re.search(r"\d:\d\d", text):
            raise ValueError(text)
        from dateutil import parser  # Late: only English months and named zones need it.

        with warnings.catch_warnings(action="ignore"):
            return parser.parse(text, default=_EPOCH.replace(hour=0), dayfirst=day_first, ignoretz=True)
    first, middle, last, half, hour, minute, second, fraction, meridiem = found.groups()
    date = datetime(1970, 1, 2)
    if first and len(last) == 4:
        day, month = (first, middle) if day_first or int(first) > 12 else (middle, first)
        date = datetime(int(last), int(month), int(day))
    elif first:
        year = int(first) + 2000 * (len(first) < 3)
        try:
            date = datetime(year, int(middle), int(last))
        except ValueError:
            date = datetime(2000 + int(last), int(first), int(middle))
    if fraction and second is None:  # A spreadsheet shows 06:13:20.3 as 13:20.3.
        hour, minute, second = "0", hour, minute
    hours, period = int(hour or 0), (half or meridiem or "").upper()
    if period in ("下午", "晚上", "PM") and hours < 12:
        hours += 12
    elif period in ("凌晨", "上午", "AM") and hours == 12:
        hours = 0
    return date + timedelta(hours=hours, minutes=int(minute or 0), seconds=float(f"{second or 0}.{fraction or 0}"))
