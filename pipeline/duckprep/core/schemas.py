"""Every table that passes between stages or reaches a user. Docs and the dataset card read these."""

import pyarrow as pa

FORMAT_VERSION = 2
FORMAT_KEY = b"duckprep.format"
SPLITS = ("train", "validation", "test", "adversarial")
# The splits that are also written with one row a conversation.
CONVERSATION_SPLITS = ("train", "validation")

STRINGS = pa.list_(pa.string())
TRIPLES = pa.list_(STRINGS)
META = pa.map_(pa.string(), pa.string())
# A map as the list of its entries, because Hugging Face `datasets` cannot load a Parquet map.
ENTRIES = pa.list_(pa.struct([("key", pa.string()), ("value", pa.string())]))
MESSAGES = pa.list_(pa.struct([("role", pa.string()), ("content", pa.string())]))
# `loss` repeats `weight` under the name that ms-swift reads.
WEIGHTED_MESSAGES = pa.list_(pa.struct([*MESSAGES.value_type, ("weight", pa.int32()), ("loss", pa.bool_())]))
# `place` is the override's line or row in its table.
OVERRIDES = pa.list_(pa.struct([("action", pa.string()), ("value", pa.string()), ("place", pa.string())]))


def _field(name: str, kind: pa.DataType, meaning: str) -> pa.Field:
    return pa.field(name, kind, metadata={"meaning": meaning})


def _schema(*fields: pa.Field) -> pa.Schema:
    return pa.schema(fields, metadata={FORMAT_KEY: str(FORMAT_VERSION)})


_DIALOGUE_ID = _field("dialogue_id", pa.string(), "The source's id, or a hash of the text where it has none")
_SAMPLE_ID = _field("sample_id", pa.string(), "Unique, and stable from run to run")
_TURN = _field("turn", pa.int32(), "The message's place in its dialogue, from 0")
_SOURCE = (
    _field("source_file", pa.string(), "The file it came from, relative to the input"),
    _field("source_line", pa.int64(), "The line of that file on which it starts"),
)

TURN = pa.struct(
    [
        ("role", pa.string()),  # user or assistant
        # speech; bad, for a reply that its source marks so; or attachment, whose text is a placeholder
        ("kind", pa.string()),
        ("text", pa.string()),  # never null; empty for a silent reply
        ("time_ms", pa.int64()),  # only differences within a dialogue mean anything
        ("response_ms", pa.int64()),
        ("emotion", pa.string()),
        ("perturbation", pa.string()),
        ("knowledge", TRIPLES),
        ("meta", META),
        # The clean stage fills these. It may also set the kind to notice, which is left out of the context.
        ("flags", STRINGS),
        ("dropped_by", pa.string()),  # the rule that drops the message's row, or that gave it its kind
        ("stock", pa.string()),  # for each message of a stock reply, what its copies share
        ("overrides", OVERRIDES),  # those of a row are on its reply's first written message
    ]
)

DIALOGUES = _schema(
    _DIALOGUE_ID,
    _field(
        "group",
        pa.string(),
        "Equal for dialogues that must share a split: a shared id, or where the first of them is in the input",
    ),
    _field("scene", pa.string(), "Carried from the source"),
    _field("category", pa.string(), "`main`, `knowledge` or `adversarial`"),
    _field("perturbation", pa.string(), "The source's label for the whole dialogue"),
    _field("knowledge", TRIPLES, "Triples given for the whole dialogue"),
    _field("system", pa.string(), "The system message"),
    _field("turns", pa.list_(TURN), "The messages, in order"),
    *_SOURCE,
)

FINDINGS = _schema(
    _DIALOGUE_ID,
    _TURN,
    _field("kind", pa.string(), "`dialect`, `typo` or `ambiguous`"),
    _field("dialect", pa.string(), "Which dialect, where one was identified"),
    _field("text", pa.string(), "The message as typed"),
    _field("standard", pa.string(), "The message in Mandarin or corrected; null where that is the same"),
    _field("labelled", pa.bool_(), "The source says so, as opposed to detection"),
)

SAMPLES = _schema(
    _SAMPLE_ID,
    _DIALOGUE_ID,
    _field("messages", MESSAGES, "All that the agent had seen, then the reply; a run is joined with newlines"),
    _field("user_utterances", STRINGS, "The messages of the unit that the reply answers"),
    _field("query", pa.string(), "`user_utterances`, joined with newlines"),
    _field("reply", pa.string(), "The agent's run of messages without its attachments, joined with newlines"),
    _field("user_utterance_count", pa.int32(), "The length of `user_utterances`"),
    _field("context_rounds", pa.int32(), "The user messages in `messages`, counted before joining"),
    _field("query_tokens", STRINGS, "The CRF words of `query`"),
    _field("reply_tokens", STRINGS, "The CRF words of `reply`"),
    _field("references", STRINGS, "The reply first, then its distinct variants"),
    _field("reference_sources", STRINGS, "Where each reference came from"),
    _field("adversarial_kind", pa.string(), "`dialect`, `typo` or `ambiguous`; null for a plain exchange"),
    _field("dialect", pa.string(), "`wuu`, `yue`, `nan`, `sichuan` or `dongbei`; null for Mandarin"),
    _field("query_standard", pa.string(), "The query in Mandarin or corrected; null for a plain exchange"),
    _field("category", pa.string(), "Carried from the source"),
    _field("scene", pa.string(), "Carried from the source"),
    _field("emotion", pa.string(), "The last label among the unit's messages, or else the reply's"),
    _field("response_ms", pa.int64(), "The source's response time for the reply's first message"),
    _field("knowledge", TRIPLES, "The triples of the dialogue and of the reply"),
    _field("bleu_exempt", pa.bool_(), "BLEU says nothing about this row"),
    *_SOURCE,
    _field("flags", STRINGS, "What the clean stage says of the query and the reply, such as `stock`; sorted"),
    _field("meta", ENTRIES, "The `ingest.keep_fields` of the query and the reply, each key once; the reply's win"),
)

CONVERSATIONS = _schema(
    _DIALOGUE_ID,
    _field(
        "messages",
        WEIGHTED_MESSAGES,
        "`weight` is 1 for a reply to train on and 0 for all else; `loss` says the same as true or false",
    ),
    _field("sample_ids", STRINGS, "The split's row for each reply of weight 1, in order"),
    _field("length", pa.int64(), "What the row takes of `export.max_length`; more only where one exchange does"),
    SAMPLES.field("category"),
    SAMPLES.field("scene"),
    *_SOURCE,
)


def _samples_without(*names: str) -> list[pa.Field]:
    return [field for field in SAMPLES if field.name not in names]


_FROM_EXPORT = ("query_tokens", "reply_tokens", "references", "reference_sources")
_EXCHANGE = _field("exchange", pa.int32(), "How many runs of user messages the dialogue has before the query's")

MERGED = _schema(
    *_samples_without(*_FROM_EXPORT, "adversarial_kind", "dialect", "query_standard"),
    _EXCHANGE,
    _field("query_turns", pa.list_(pa.int32()), "The places of the unit's messages in the dialogue"),
    _field("reply_turns", pa.list_(pa.int32()), "The places of the reply's messages"),
    _field("overrides", OVERRIDES, "The user's overrides of this row"),
    _field("reply_utterances", STRINGS, "The reply's messages, silent ones too: one for each of `reply_turns`"),
    _field("dropped_by", pa.string(), "The rule that drops a message of the reply, or else of the query"),
    _field("stock", pa.string(), "For a stock reply, what its copies share"),
)

ASSIGNED = _schema(
    *_samples_without(*_FROM_EXPORT),
    _EXCHANGE,
    _field("split", pa.string(), "The split that the sample belongs to"),
    _field("reply_standard", pa.string(), "The reply in Mandarin or corrected; null where that is the same"),
)

REFERENCES = _schema(_SAMPLE_ID, SAMPLES.field("references"), SAMPLES.field("reference_sources"))

REJECTS = _schema(
    *_SOURCE,
    _field("reason", pa.string(), "Why the record could not be used"),
    _field("excerpt", pa.string(), "Its first message, its fields' names or an unparsed line, masked"),
)

EDITS = _schema(
    *_SOURCE,
    _DIALOGUE_ID,
    _field("turn", pa.int32(), "The message's place in its dialogue; null for any other field"),
    _field("field", pa.string(), "The field that was edited"),
    _field("edit", pa.string(), "What was repaired, masked or left out"),
    _field("before", pa.string(), "The text before, masked; null where it could show a masked value"),
    _field("after", pa.string(), "The text after"),
)

CLEANING = _schema(
    _DIALOGUE_ID,
    _TURN,
    _field("rule", pa.string(), "The rule, plugin or override"),
    _field("action", pa.string(), "`flag`, `drop`, `replace`, the message's new kind, or an override's action"),
    _field("text", pa.string(), "The message as the rule met it"),
    _field("after", pa.string(), "The text after a replacement, or an override's value"),
    *_SOURCE,
)

UNANSWERED = _schema(
    _DIALOGUE_ID,
    _field("turns", pa.list_(pa.int32()), "The places of the messages in the dialogue"),
    _field("role", pa.string(), "`user` or `assistant`"),
    _field("utterances", STRINGS, "The messages"),
    _field("reason", pa.string(), "Why no sample has them as its query or reply"),
    *_SOURCE,
)

MERGES = _schema(
    _DIALOGUE_ID,
    _TURN,
    _field("gap_ms", pa.int64(), "The longest pause since the user's speech before; null where times are missing"),
    _field("similarity", pa.float32(), "The cosine with that speech; null where the model was not asked"),
    _field("joined", pa.bool_(), "The two messages are in one unit"),
    _field("reason", pa.string(), "Why they were joined or cut"),
)

DROPPED = _schema(
    _DIALOGUE_ID,
    _field("sample_id", pa.string(), "The sample that was dropped; null for a dialogue that gave none"),
    _field("split", pa.string(), "The split that it would have been in"),
    _field("reason", pa.string(), "Why it was dropped, or the name of the rule that dropped it"),
    _field("twin_id", pa.string(), "The dialogue that it repeats, if that is the reason"),
    _field("query", pa.string(), "The sample's query"),
    _field("reply", pa.string(), "The sample's reply"),
    *_SOURCE,
)
