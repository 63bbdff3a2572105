"""Sentence transforms on a clause's dependency tree. Word classes back the parser up where it errs."""

from collections.abc import Iterator
from itertools import pairwise

from duckprep.paraphrase.edits import Edit, Kind, edit
from duckprep.paraphrase.grammar import expression, has, is_a
from duckprep.paraphrase.syntax import Clause, Reply, Word

_SUBJECTS = ("nsubj", "csubj", "nsubj:pass")
_NOMINAL = ("NOUN", "PROPN")
# A longer clause is often several with no marks between them.
_LONGEST_QUESTION = 16


def tree_edits(reply: Reply) -> Iterator[Edit]:
    for clause in reply.clauses:
        for transform in (_subject, _to_a_not_a, _from_a_not_a, _time, _object_first, _from_ba):
            yield from transform(reply, clause)
    for first, second in pairwise(reply.clauses):
        yield from _reorder(reply, first, second)


def _core(clause: Clause) -> list[Word]:
    """The clause without a leading 那 or 但是."""
    words = clause.words
    if len(words) > 1 and is_a("opener", words[0].form) and (words[0].form != "那" or words[1].tag == "PRON"):
        return words[1:]
    return words


def _subject(reply: Reply, clause: Clause) -> Iterator[Edit]:
    """带伞了吗 ↔ 你带伞了吗, and 觉得不错 ↔ 我觉得不错: where the mood leaves one possible subject."""
    words = _core(clause)
    subject = words[0] if words[0].form in ("我", "你", "您") else None
    verb = next((word for word in words[bool(subject) :] if not is_a("light_adverb", word.form)), None)
    if verb is None:
        return
    predicate = reply.text[verb.start : clause.end]
    earlier = reply.text[: clause.start]
    if expression("{yes_no_end}").search(clause.text):
        known = expression("{experience}").match(predicate)
        fits = known or (expression("{personal_action}").match(predicate) and not has("person", earlier))
        person = "您" if "您" in reply.text else "你"
        fits = fits and not has("addressee", predicate) and not has("negator", reply.text[clause.start : verb.start])
        fits = fits and not has("audience", reply.text)
    else:
        fits = not clause.asks and expression("{own_view}").match(predicate) and not has("third_person", earlier)
        person = "我"
    if not fits or verb.tag not in ("VERB", "AUX", "ADJ") or verb.child(*_SUBJECTS) not in (None, subject):
        return
    may_drop = words[0] is clause.words[0] and not has("person", earlier) and not has("rhetorical", clause.text)
    if subject is None:
        yield edit(Kind.SUBJECT, (words[0].start, words[0].start, person))
    elif may_drop and subject.form == person != "您":
        yield edit(Kind.SUBJECT, (subject.start, subject.end, ""))


def _first_predicate(clause: Clause) -> Word | None:
    """The first verb, if only a subject, a time or a place comes before it. A modal may follow any topic."""
    words = _core(clause)
    for place, word in enumerate(words):
        if place and is_a("modal", word.form):
            topic = "".join(earlier.form for earlier in words[:place])
            if not has("before_modal", topic) and words[place - 1].tag != "ADV" and word is not words[-2]:
                return word
            break
    for word in words:
        if is_a("askable", word.form) or word.tag in ("VERB", "AUX"):
            return None if word.relation in ("acl", "acl:relcl", "amod", "csubj") else word
        if (word.tag in ("ADV", "SCONJ", "ADJ") and word.form != "还") or is_a("scope_word", word.form):
            return None
    return None


def _to_a_not_a(reply: Reply, clause: Clause) -> Iterator[Edit]:
    """有货吗 → 有没有货, 看过吗 → 看过没有, 吃了吗 → 吃了没有."""
    last = clause.words[-1]
    if last.form != "吗" or len(clause.text) > _LONGEST_QUESTION or has("agent", reply.text):
        return  # From an agent, A-not-A sounds curt.
    if has("negator", clause.unnamed) or has("rhetorical", clause.text) or not (verb := _first_predicate(clause)):
        return
    before, rest = reply.text[clause.start : verb.start], reply.text[verb.end : last.start]
    if expression("{experience}").search(rest) and not is_a("knowing", verb.form) and verb.form != "有":
        return  # The first verb belongs to a topic, as in 他是谁你知道吗.
    if expression("(?:可以|[好行对是成])$").search(rest) or has("embedded_question", rest):
        return
    if verb.form == "过":
        return
    if rest.startswith("过") or verb.form.endswith("过"):
        if "还" not in before and not has("question_word", rest) and len(set(verb.form)) == len(verb.form):
            yield edit(Kind.STRUCTURE, (verb.start, verb.start, "有没有"), (last.start, last.end, ""))
            if len(rest) < 10:
                yield edit(Kind.STRUCTURE, (last.start, last.end, "没有"))
    elif rest.endswith("了"):
        if len(rest) < 6 and not is_a("askable", verb.form) and expression("{personal_action}").match(verb.form):
            yield edit(Kind.STRUCTURE, (last.start, last.end, "没有"))
    elif is_a("askable", verb.form) and (rest or len(before) > 1) and not rest.startswith(("的", "得")):
        doubled = "有没" if verb.form == "有" else f"{verb.form[0]}不"
        yield edit(Kind.STRUCTURE, (verb.start, verb.start, doubled), (last.start, last.end, ""))


def _from_a_not_a(reply: Reply, clause: Clause) -> Iterator[Edit]:
    """能不能退 → 能退吗, where the clause itself is the question."""
    match = expression(r"(.)[不没](?=\1)").search(reply.text, clause.start, clause.end)
    if not match or len(clause.text) > _LONGEST_QUESTION or not has("either_way", clause.text):
        return
    if clause.stop in ("，", ",") or has("embedding", reply.text[: match.start()]) or has("taunt", clause.text):
        return
    earlier = [word for word in clause.words if word.end <= match.start()]
    rest = reply.text[match.end() : clause.end]
    if any(word.tag in ("VERB", "AUX", "ADV") and word.form != "还" for word in earlier):
        return
    following = reply.starting.get(match.end() + 1)
    if match[1] == "有" and following and not is_a("possessed", following.form) and not _is_noun(following):
        return  # 有想过吗 is not standard Mandarin.
    if match[1] == "是" and not earlier:
        return
    if match[1] == "会" and not any(word.start == match.end() + 1 and word.tag == "VERB" for word in clause.words):
        return
    if len(rest) > 16 or has("question_word", rest.replace("什么", "")) or has("after_question", rest):
        return
    if match[1] == "是" and not any(word.start > match.end() and word.tag in _NOMINAL for word in clause.words[-1:]):
        return
    if match[1] == "是" and any(word.start > match.end() and word.tag in ("VERB", "ADV") for word in clause.words):
        return
    last = clause.words[-1]
    start = last.start if is_a("particle", last.form) else last.end
    yield edit(Kind.STRUCTURE, (match.start(), match.end(), ""), (start, last.end, "吗"))


def _is_noun(word: Word) -> bool:
    """The tagger often takes a verb of one character for a noun."""
    return len(word.form) > 1 and word.tag in _NOMINAL


def _time(reply: Reply, clause: Clause) -> Iterator[Edit]:
    """我明天去 ↔ 明天我去."""
    words = _core(clause)
    for pattern in ("({pronoun})({when})", "({when})({pronoun})"):
        match = expression(pattern).match(reply.text, words[0].start, clause.end)
        if not match or not {match.end(1), match.end()} <= reply.boundaries:
            continue
        if clause.end - match.end() < 2:
            continue  # In 今晚我带, the order says who does it.
        following = reply.starting.get(match.end())
        if (
            following
            and following.tag in ("VERB", "AUX", "ADV", "ADP", "ADJ")
            and not is_a("after_time", following.form)
        ):
            yield edit(Kind.STRUCTURE, (match.start(), match.end(), match[2] + match[1]))


def _object_first(reply: Reply, clause: Clause) -> Iterator[Edit]:
    """A definite object as the topic (这本书我看过) or after 把 (我把这本书看完了)."""
    words = _core(clause)
    subject = words[0]
    if not is_a("pronoun", subject.form) or not has("definite", clause.text):
        return
    last = next((word for word in reversed(words) if not is_a("final_word", word.form)), subject)
    verb = last.head
    if verb is None or subject.head is not verb or last.relation != "obj":
        return
    start, end = last.span()[0], last.end
    phrase, predicate = reply.text[start:end], reply.text[subject.end : start]
    if last.tag not in _NOMINAL or not is_a("definite", phrase) or words[0] is not clause.words[0]:
        return
    if is_a("topic_predicate", predicate):
        yield edit(Kind.STRUCTURE, (subject.start, subject.start, phrase), (start, end, ""))
    if disposal := expression("(?:已经|刚刚?|先)?({disposal})了?").fullmatch(predicate):
        at = subject.end + disposal.start(1)
        if not (predicate.endswith("了") and reply.text.startswith("了", end)):
            yield edit(Kind.STRUCTURE, (at, at, f"把{phrase}"), (start, end, ""))


def _from_ba(reply: Reply, clause: Clause) -> Iterator[Edit]:
    """我把票买好了 → 票我买好了."""
    words = clause.words
    place = next((place for place, word in enumerate(words[:-2]) if word.form == "把"), 0)
    if not place or not is_a("before_ba", reply.text[clause.start : words[place].start]):
        return
    ba = words[place]
    noun = ba.head
    if noun is None or noun.tag != "NOUN" or noun.start < ba.end or noun.head is None or noun.head.tag != "VERB":
        return
    phrase = reply.text[ba.end : noun.end]
    if reply.text[noun.end : noun.head.start] in ("", "给", "都") and len(phrase) < 9 and not has("person", phrase):
        yield edit(Kind.STRUCTURE, (clause.start, clause.start, phrase), (ba.start, noun.end, ""))


def _reorder(reply: Reply, first: Clause, second: Clause) -> Iterator[Edit]:
    """Two facts side by side change places, and so do a cause and its effect."""
    opens = reply.text[first.start - 1 : first.start] in "。！？!?\n"
    closes = second.stop in "。！!\n"
    if first.stop not in ("，", "；", ",") or second.start != first.end + 1 or first.asks or second.asks:
        return
    if is_a("fact", first.text) and is_a("fact", second.text) and closes:
        swapped = second.text + first.stop + first.text
    elif not (opens and closes) or has("third_person", first.text + second.text):
        return
    elif first.words[0].form == "因为" and second.words[0].form == "所以" and second.root.child(*_SUBJECTS):
        swapped = f"{second.text[2:]}{first.stop}{first.text}"
    elif second.words[0].form == "因为" and is_a("pronoun", first.words[0].form):
        swapped = f"{second.text}{first.stop}所以{first.text}"
    elif is_a("condition", first.text) and is_a("offer", second.text):
        swapped = f"{second.text}{first.stop}{first.text.removesuffix('的话')}的话"
    else:
        return
    yield edit(Kind.STRUCTURE, (first.start, second.end, swapped))
