"""The ways of writing a dialogue's messages, each turned into a list of dicts with a role and a text."""

import re
from typing import Any

from duckprep.ingest.reading.names import folded, is_placeholder
from duckprep.ingest.reading.shapes import Shape, Shapes
from duckprep.ingest.reading.values import column, embedded, labelled_turn, text_of, transcript_turns
from duckprep.ingest.reasons import MAX_MESSAGES, Reason, Refusal

_SIDES = ("user", "assistant")
_END_OF_TURN = re.compile(r"__eou__|\[SEP\]")


class Turns:
    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._names = shapes.names

    def of_any(self, held: Any) -> list | None:
        if isinstance(held, list):
            return self.of_list(held)
        if isinstance(held, str):
            turns = transcript_turns([line for line in held.split("\n") if line.strip()], self._names)
            if turns and len(turns) > 1 and any(self._names.side_of(turn["role"]) is not None for turn in turns):
                return turns
            parts = _END_OF_TURN.split(held)
            return [{"text": part.strip()} for part in parts if part.strip() and len(parts) > 1]
        if not isinstance(held, dict) or not held:
            return None
        if all(isinstance(values, list) for values in held.values()) and self._shapes.of(held).text:
            # Hugging Face's datasets store a list of objects as an object of lists.
            return [dict(zip(held, values, strict=True)) for values in zip(*held.values(), strict=False)]
        return self.of_list(list(held.values())) if all(isinstance(turn, dict) for turn in held.values()) else None

    def of_list(self, items: list) -> list | None:
        """None if these are not messages. An item that is not one becomes a message without text."""
        if len(items) > MAX_MESSAGES:
            raise Refusal(Reason.TOO_MANY_MESSAGES)
        if not items or isinstance(items[0], str):
            return self._of_strings(items)
        turns = [self._of_item(item) for item in items]
        return [turn for found in turns for turn in found or [{}]] if any(turns) else None

    def _of_strings(self, items: list) -> list:
        first = labelled_turn(items[0]) if items else None
        if first and (self._names.side_of(first["role"]) is not None or is_placeholder(first["role"])):
            labelled = [isinstance(item, str) and labelled_turn(item) for item in items]
            if all(labelled):
                return labelled
        return [{"text": item} for item in items]

    def _of_item(self, item: Any) -> list | None:
        if isinstance(item, list):
            if self.is_labelled_pair(item):
                return [dict(zip(("role", "text", "time"), item, strict=False))]
            if len(item) == 2 and all(isinstance(part, dict) for part in item):
                return item
            if len(item) == 2 and not any(isinstance(part, list | dict) for part in item):
                return [{"role": side, "text": text} for side, text in zip(_SIDES, item, strict=True)]
            return None
        if not isinstance(item, dict):
            return None
        item = self._shapes.flattened(item)
        shape = self._shapes.of(item)
        if shape.is_pair:
            return self.of_pair(item, shape)
        if any(isinstance(item[key], list) for key in shape.turns):
            return None
        if shape.text or shape.role:
            return [item]
        spoken = [key for key in item if self._names.is_role(key) and item[key] is not None]
        return [{**item, "role": key, "text": item[key]} for key in spoken] or None

    def is_labelled_pair(self, item: list) -> bool:
        """["user", "在吗"], perhaps with a time."""
        return len(item) in (2, 3) and isinstance(item[0], str) and self._names.is_role(item[0])

    def is_messages(self, held: Any) -> bool:
        """Surely a list of messages, whatever its key is called."""
        if not (isinstance(held, list) and held and isinstance(held[0], dict)):
            return False
        shape = self._shapes.of(held[0])
        return bool(shape.text and (shape.role or shape.speaker or self.names_a_role(held[0])))

    def names_a_role(self, record: dict) -> bool:
        text = self._shapes.of(record).text
        return any(
            isinstance(value, str) and key not in text and self._names.is_role(value) for key, value in record.items()
        )

    def of_pair(self, record: dict, shape: Shape) -> list:
        """A question and its answer, after any history."""
        turns = self.of_any(embedded(_first(record, shape.history))) or []
        if not shape.question:
            return self.completed(turns or [{"text": _first(record, shape.history)}], record, shape)
        turns = _ending_with("assistant", turns, self._shapes)
        asked = _first(record, shape.question)
        if folded(shape.question[0]) == "instruction":
            parts = [record[key] for key in shape.question if folded(key) in ("instruction", "input")]
            asked = "\n".join(filter(None, (text_of(part, self._names) for part in parts)))
        if self.is_messages(asked):
            return self.completed(asked, record, shape)
        labels = {key: record[key] for key in (*shape.time, *shape.emotion)}
        is_run = isinstance(asked, list) and asked and all(isinstance(text, str) for text in asked)
        questions = [{"role": "user", "text": text, **labels} for text in (asked if is_run else [asked])]
        return [*self._system(record, shape), *turns, *questions, *self._answer(record, shape)]

    def completed(self, turns: list, record: dict, shape: Shape) -> list:
        """With what the record holds beside its turns: a system message, a last answer, an emotion."""
        # Beside a list of turns, `agent` or `bot` is only the agent's name.
        answers = shape.answer if shape.history else self._names.keys("last_answer", shape.answer)
        if _first(record, answers) is not None:
            turns = [*_ending_with("user", turns, self._shapes), *self._answer(record, shape)]
        if shape.emotion:
            emotion = _first(record, shape.emotion)
            each = emotion if isinstance(emotion, list) and len(emotion) == len(turns) else [emotion] * len(turns)
            turns = [
                {shape.emotion[0]: label, **turn} if isinstance(turn, dict) else turn
                for label, turn in zip(each, turns, strict=True)
            ]
        return [*self._system(record, shape), *turns]

    def of_tree(self, record: dict) -> list | None:
        """ChatGPT's export: the branch that was last shown."""
        nodes, name = record.get("mapping"), record.get("current_node")
        turns: list[dict] = []
        for _ in range(len(nodes) if isinstance(nodes, dict) else 0):
            node = nodes.get(name) if isinstance(nodes, dict) and isinstance(name, str) else None
            if not isinstance(node, dict):
                break
            turns += [node["message"]] if isinstance(node.get("message"), dict) else []
            name = node.get("parent")
        return turns[::-1]

    def _system(self, record: dict, shape: Shape) -> list[dict]:
        text = _first(record, shape.system)
        return [{"role": "system", "text": text}] if text and isinstance(text, str) else []

    def _answer(self, record: dict, shape: Shape) -> list:
        answer = _first(record, shape.answer)
        if self.is_messages(answer):
            return answer[-1:]
        if isinstance(answer, list) and answer and isinstance(answer[0], str):
            answer = answer[0]
        return [
            {
                "role": "assistant",
                "text": answer,
                **{key: record[key] for key in shape.response_ms},
                **({"time": record[shape.answer_time[0]]} if shape.answer_time else {}),
            }
        ]


def _first(record: dict, keys: tuple[str, ...]) -> Any:
    return record[keys[0]] if len(keys) == 1 else (column([record], keys) or [None])[0]


def _ending_with(side: str, turns: list, shapes: Shapes) -> list:
    """Gives roles to a history that has none, counting back from its end."""
    if any(not isinstance(turn, dict) or shapes.of(turn).role or shapes.of(turn).speaker for turn in turns):
        return turns
    last = _SIDES.index(side)
    return [{**turn, "role": _SIDES[(last + len(turns) - 1 - at) % 2]} for at, turn in enumerate(turns)]
