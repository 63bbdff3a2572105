"""The limits on a record, and every reason for which a record or a file is refused."""

from enum import Enum

MAX_RECORD_BYTES = 16 << 20
MAX_TEXT_CHARACTERS = 100_000
MAX_MESSAGES = 10_000


class Reason(Enum):
    """The name is the key in the metrics, the phrase goes to the rejects, the advice into an error."""

    INVALID_JSON = "invalid JSON", "A record may have been cut short, or split over two lines."
    INVALID_BYTES = (
        "bytes that are not valid in the encoding",
        "If the encoding is unusual, set ingest.encoding.",
    )
    TOO_LONG = f"record longer than {MAX_RECORD_BYTES >> 20} MB", "Write one dialogue a line."
    TOO_DEEP = "JSON nested too deeply", "The limit is about 1,000 levels."
    TEXT_TOO_LONG = f"message longer than {MAX_TEXT_CHARACTERS:,} characters", ""
    TOO_MANY_MESSAGES = (
        f"more than {MAX_MESSAGES:,} messages in a dialogue",
        "Check ingest.id_field, or set ingest.max_idle_minutes to cut long conversations.",
    )
    WRONG_CELL_COUNT = "wrong number of cells", "Put quotes around text that holds the separator."
    STRAY_LINE = "line belongs to no message", ""
    CUT_SHORT = "file is cut short or corrupt from here on", "Copy or download it again."
    UNKNOWN_LAYOUT = (
        "no known field holds the messages",
        "Set ingest.turns_field; or ingest.id_field, ingest.role_field and ingest.text_field for one message "
        "a row; or ingest.question_field and ingest.answer_field for pairs.",
    )
    NO_MESSAGES = "no messages", "The list of turns is missing or empty, or has no user or agent message."
    NO_TEXT = "message has no text", "Set ingest.text_field."
    NO_ROLE = (
        "message has no role",
        "Set ingest.role_field, or ingest.unknown_speakers if the two sides simply take turns.",
    )
    UNKNOWN_SPEAKER = (
        "unknown role: cannot tell who the user is",
        "Set ingest.user_roles or ingest.assistant_roles, or ingest.unknown_speakers=first_is_user.",
    )
    NO_ID = "row has no conversation id", "Set ingest.id_field."
    ROUNDED_ID = "id was rounded by a spreadsheet", "Export the id column as text."
    GARBLED = (
        "mojibake that cannot be restored",
        "Bytes were lost when the text was read in the wrong encoding. Export it again from its source.",
    )
    # A file that is skipped whole counts as one record.
    NOT_DIALOGUE = (
        "file is not dialogue",
        f"If it is: {UNKNOWN_LAYOUT[1]} Name the columns of a table with no header in ingest.columns.",
    )
    NOT_TEXT = "file is not text or a known format", "Save it as JSONL, CSV or Parquet."
    EMPTY_FILE = "file is empty", ""
    UNREADABLE = "file cannot be read", ""

    def __init__(self, phrase: str, advice: str) -> None:
        self.phrase = phrase
        self.advice = advice
        self.key = self.name.lower()


# These say nothing about the quality of the dialogues, so they do not count towards the share of rejects.
HARMLESS = (Reason.NOT_DIALOGUE, Reason.NOT_TEXT, Reason.EMPTY_FILE)
WHOLE_FILE = (*HARMLESS, Reason.UNREADABLE)


class Refusal(Exception):
    """Ends the reading of one record or file. `detail` helps the user to see why; it may hold their text."""

    def __init__(self, reason: Reason, detail: str = "") -> None:
        self.reason = reason
        self.detail = detail


def seen(what: str, names: object) -> str:
    listed = [str(name)[:40] for name in names] if isinstance(names, dict | list | tuple) else []
    return f"{what} seen: {', '.join(listed[:20])}{', …' * (len(listed) > 20)}" if listed else ""
