"""What the keys of an object mean, worked out once for each set of keys."""

from typing import Any

from duckprep.ingest.reading.names import Names, folded

_MAX_SHAPES = 1 << 12
FLAGS = ("agent_flag", "user_flag", "owner_flag")


class Shape:
    def __init__(self, keys: tuple[str, ...], names: Names) -> None:
        def of(*concepts: str) -> tuple[str, ...]:
            return tuple(key for concept in concepts for key in names.keys(concept, keys))

        self.history = of("history")
        self.answer = of("answer")[:1]
        self.turns = tuple(key for key in of("turns") if not (key in self.history and self.answer))
        self.maybe_turns = of("maybe_turns")
        self.text = of("text")
        self.role = of("role", *FLAGS)
        self.speaker = of("speaker")
        # In {"message": ..., "reply": ...} the text is the question. A title stands in for an empty one.
        asked = of("question") or (self.text if self.answer and not self.role else ()) or of("maybe_question")[:1]
        self.question = (*asked, *of("title")) if asked else ()
        self.system = of("system")
        self.conversation = of("conversation")
        self.maybe_conversation = of("maybe_conversation")
        self.time, self.answer_time = of("time"), of("answer_time")
        self.emotion, self.response_ms = of("emotion"), of("response_ms")
        self.nests = of("nest")
        self.unknown = names.unknown(keys)
        self.paths = [path for path in names.named.values() if "." in path and path.partition(".")[0] in keys]
        if not self.answer and self.question and not self.turns and not self.text:
            # In {"user": ..., "system": ...} the system is the agent.
            self.answer, self.system = tuple(key for key in self.system if folded(key) == "system"), ()
        self.is_pair = bool(self.question and self.answer and not (self.role and self.text))
        extras = self.answer or self.system or self.emotion or self.nests or self.paths
        self.is_plain_dialogue = bool(self.turns) and not extras
        nested = set(self.nests) - set(self.text[:1]) or self.paths
        self.is_plain_row = bool(self.text and self.role and not self.turns and not nested)


class Shapes:
    def __init__(self, names: Names) -> None:
        self.names = names
        self._known: dict[tuple[str, ...], Shape] = {}

    def of(self, record: dict) -> Shape:
        keys = tuple(record)
        shape = self._known.get(keys)
        if shape is None:
            if len(self._known) >= _MAX_SHAPES:
                self._known.clear()
            shape = self._known[keys] = Shape(keys, self.names)
        return shape

    def flattened(self, record: dict) -> dict:
        """With the fields of objects such as `meta` as its own, and each dotted path in the parameters."""
        shape = self.of(record)
        flat = record
        for key in shape.nests:
            if isinstance(nest := record[key], dict):
                flat = {**nest, **{name: value for name, value in flat.items() if name != key}}
        for path in shape.paths:
            value: Any = record
            for step in path.split("."):
                value = value.get(step) if isinstance(value, dict) else None
            flat = {path: value, **flat}
        return flat
