"""What a variant must keep, checked on the two texts alone, whichever generator made it."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from duckprep.paraphrase.grammar import expression, has, members


class Guards:
    def __init__(self, original: str, names: Iterable[str] = ()) -> None:
        self._letters = letters(original)
        self._facts = _facts(original)
        self._persons = _persons(original)
        self._may_address = has("question_word", original) or has("request", original)
        self._informal = expression("{casual}|{familiar}" if has("service", original) else "{casual}")
        self._register = Counter(self._informal.findall(original))
        self._stranded = len(expression("{stranded}").findall(original))
        self._stutters = len(expression("{stutter}").findall(original))
        self._names = {name: original.count(name) for name in names}

    def broken(self, variant: str) -> str | None:
        """The first guard that the variant fails."""
        return self.broken_form(variant) or self.broken_fact(variant)

    def broken_form(self, variant: str) -> str | None:
        """The guards that hold for a change of courtesy too."""
        if letters(variant) == self._letters:
            return "wording"
        for name, count in self._names.items():
            if variant.count(name) < count:
                return "names"
        if len(expression("{stranded}").findall(variant)) > self._stranded:
            return "particles"
        if len(expression("{stutter}").findall(variant)) > self._stutters:
            return "stutter"
        return "register" if Counter(self._informal.findall(variant)) - self._register else None

    def broken_fact(self, variant: str) -> str | None:
        for guard, fact in _facts(variant).items():
            if fact != self._facts[guard]:
                return guard
        return None if self._keeps_persons(_persons(variant)) else "persons"

    def _keeps_persons(self, persons: list[str]) -> bool:
        """One 我 or 你 may be added or dropped; none may change, or change places."""
        if persons == self._persons:
            return True
        longer, shorter = sorted((persons, self._persons), key=len, reverse=True)
        optional = ("我", "你") if self._may_address or longer is self._persons else ("我",)
        return any(
            longer[:place] + longer[place + 1 :] == shorter for place, person in enumerate(longer) if person in optional
        )


def letters(text: str) -> str:
    return expression(r"[\W_]+").sub("", text)


def _facts(text: str) -> dict[str, object]:
    # 不错 negates nothing and 一起 counts nothing; 去不去 asks what 去吗 asks.
    asking = expression("{either_way}").sub("吗", text)
    literal = expression("{figurative}").sub("·", asking)
    untimed = expression("{time_word}").sub("·", literal)
    return {
        "negation": len(expression("{negator}").findall(literal)),
        "times": _found("time_word", literal),
        "numbers": _found("quantity", untimed),
        "persons": _found("third_person", expression("{impersonal}").sub("", text)),
        "question": (text.count("？") + text.count("?"), has("question_word", asking)),
    }


def _found(name: str, text: str) -> list[str]:
    return sorted(map(_standard, expression(f"{{{name}}}").findall(text)))


def _persons(text: str) -> list[str]:
    return [_standard(word) for word in expression("{participant}").findall(expression("{impersonal}").sub("", text))]


def _standard(text: str) -> str:
    forms = _spellings()
    return expression("|".join(forms)).sub(lambda match: forms[match[0]], text)


@cache
def _spellings() -> dict[str, str]:
    groups = [entry.split("/") for entry in members("spellings")]
    pairs = [(form, group[0]) for group in groups for form in group]
    return dict(sorted(pairs, key=lambda pair: -len(pair[0])))
