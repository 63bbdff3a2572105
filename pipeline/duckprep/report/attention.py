"""What in a run needs an engineer's attention, each with the parameter or step that deals with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from duckprep.ingest import HARMLESS, WHOLE_FILE, Reason
from duckprep.report.figures import Figures

_LEVELS = ("bad", "warn", "info")
# With fewer pairs of messages than this, whole seconds or long gaps may be chance.
_ENOUGH_GAPS = 5
_ENOUGH_TO_SCORE = 100
_ENOUGH_TO_JUDGE = 50
_PLACES_NAMED = 10
# Fewer rows or messages than this are no pattern, whatever their share.
_A_FEW = 10


@dataclass(frozen=True)
class Notice:
    """A problem and its remedy. Neither quotes the logs; `code` is in backticks."""

    level: Literal["bad", "warn", "info"]
    section: str  # of the page
    fact: str
    remedy: str


def notices(figures: Figures) -> list[Notice]:
    """The most serious first. `figures` must include the report stage's own metrics."""
    checks = (
        _run,
        _overrides,
        _stock,
        _repetition,
        _cleaning,
        _rejects,
        _repeated_ids,
        _times,
        _unanswered,
        _splits,
        _drops,
        _adversarial,
        _references,
    )
    return sorted((notice for check in checks for notice in check(figures)), key=lambda n: _LEVELS.index(n.level))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _share(part: int, total: int, noun: str) -> str:
    return f"{part:,} of {counted(total, noun)} ({part / total:.1%})"


def _run(figures: Figures) -> Iterator[Notice]:
    if limit := figures.parameters["ingest.limit"]:
        yield Notice(
            "bad",
            "funnel",
            f"This is a trial on the first {counted(limit, 'dialogue')}, not the whole corpus.",
            "Run again without `--limit`, and with `ingest.limit` null.",
        )
    if not figures.parameters["ingest.mask"]:
        yield Notice(
            "warn",
            "ingest",
            "Personal details are not masked in the splits, so the report shows no chat text.",
            "Set `ingest.mask` to true before the data is shared or trained on.",
        )
    if figures.count("segment/gold_sentences") and not figures.count("segment/learnt_from_gold"):
        yield Notice(
            "warn",
            "words",
            "The segmenter got worse when it learnt from your sentences, so that was undone.",
            "Check that `segment.gold` cuts words in one consistent way, or give more of it.",
        )


def _overrides(figures: Figures) -> Iterator[Notice]:
    for stage in ("clean", "split"):
        for reason, places in (figures.count(f"{stage}/overrides/unapplied") or {}).items():
            named = ", ".join(list(places)[:_PLACES_NAMED]) + ", …" * (len(places) > _PLACES_NAMED)
            yield Notice(
                "warn",
                "funnel",
                f"{counted(len(places), 'override')} not applied ({named}): {reason}.",
                "Mend the table that `overrides` names. `duckprep explain ID` prints what to put in it.",
            )


def _stock(figures: Figures) -> Iterator[Notice]:
    samples, capped = figures.count("report/samples/total"), figures.count("report/dropped_as/stock")
    stock = figures.count("report/stock_kept") + capped
    much = stock >= _A_FEW and stock > 0.15 * samples
    if much or capped:
        yield Notice(
            "warn" if much else "info",
            "cleaning",
            f"The reply is stock, such as a greeting, a wait or a farewell, in {_share(stock, samples, 'sample')}; "
            f"the cap took {capped:,} of them out of train.",
            "`clean.max_repeats` is the cap for each such reply, and `clean.drop_flags: [stock]` drops them all.",
        )


def _repetition(figures: Figures) -> Iterator[Notice]:
    commonest, train = figures.count("report/commonest_train_reply"), figures.rows("train")
    if commonest >= _A_FEW and commonest > 0.01 * train:
        yield Notice(
            "warn",
            "texts",
            f"One text is the whole reply in {_share(commonest, train, 'train row')}, so a model will overuse it.",
            "If it is flagged stock, lower `clean.max_repeats`; if not, `clean.rules` can drop it.",
        )
    held_out = ("validation", "test")
    rows = sum(map(figures.rows, held_out))
    replies, pairs = (sum(figures.count(f"report/{part}_in_train/{s}") for s in held_out) for part in ("reply", "pair"))
    if replies >= _A_FEW and replies > 0.15 * rows:
        yield Notice(
            "warn",
            "texts",
            f"Train has the reply of {_share(replies, rows, 'validation and test row')}, "
            f"and both the query and the reply of {pairs:,}.",
            "Memory alone can score on these. Stock rows are scored apart; `clean.rules` can drop other templates.",
        )


def _cleaning(figures: Figures) -> Iterator[Notice]:
    messages, samples = (figures.count(f"report/{name}/total") for name in ("messages", "samples"))
    whole = figures.count("report/cleaning/notice") + figures.count("report/cleaning/attachment")
    changes = figures.count("report/cleaning/replace")
    if whole or changes:
        yield Notice(
            "warn" if whole + changes >= max(_A_FEW, 0.005 * messages) else "info",
            "cleaning",
            f"Cleaning found {_share(whole, messages, 'message')} to be notices, codes or placeholders, which cost "
            f"{counted(figures.count('report/dropped_as/not_speech'), 'row')}, "
            f"and made {counted(changes, 'change')} to texts.",
            "Check in `cleaning.parquet` that no speech was lost; `clean.rules` can take out more.",
        )
    if dropped := figures.count("report/dropped_as/rule"):
        yield Notice(
            "warn" if dropped >= 0.005 * samples else "info",
            "cleaning",
            f"Rules dropped {_share(dropped, samples, 'sample')}.",
            "`dropped.parquet` names the rule for each. Check `clean.rules`, `clean.plugins` and `clean.drop_flags`.",
        )


def _rejects(figures: Figures) -> Iterator[Notice]:
    reasons = {Reason[key.upper()]: n for key, n in figures.counts("ingest/rejects_by_reason").items()}
    # These reject a file, which counts as one record however many dialogues it holds, so each gets its own notice.
    for reason in WHOLE_FILE:
        if count := reasons.pop(reason, 0):
            fate = "read only in part" if reason is Reason.CUT_SHORT else "skipped"
            yield Notice(
                "info" if reason in (Reason.EMPTY_FILE, Reason.COMPANION) else "warn",
                "ingest",
                f"{counted(count, 'file')} {fate}: {reason.phrase}.",
                f"{reason.advice} `rejects.parquet` names {'it' if count == 1 else 'them'}.".strip(),
            )
    # No dialogue is lost with these, so they are kept out of the share of rejects.
    for reason in HARMLESS:
        if count := reasons.pop(reason, 0):
            yield Notice(
                "warn" if reason is Reason.GROUP_CHAT else "info",
                "ingest",
                f"{counted(count, 'record')} left out: {reason.phrase}.",
                f"{reason.advice} `rejects.parquet` gives each file and line.".strip(),
            )
    if reasons:
        rejected, records, commonest = (
            sum(reasons.values()),
            figures.count("ingest/records"),
            next(iter(reasons)),
        )
        yield Notice(
            "warn",
            "ingest",
            f"Rejected: {_share(rejected, records, 'record')}, {'most often' if len(reasons) > 1 else 'all'} "
            f"for “{commonest.phrase}”.",
            f"{commonest.advice} `rejects.parquet` gives each file and line.".strip(),
        )


def _repeated_ids(figures: Figures) -> Iterator[Notice]:
    if repeated := figures.count("ingest/repeated_ids"):
        yield Notice(
            "info",
            "ingest",
            f"{counted(repeated, 'dialogue')} reused an id and got a suffix.",
            "If the id names a user rather than a dialogue, give its field as `ingest.group_field` too.",
        )


def _times(figures: Figures) -> Iterator[Notice]:
    gaps, missing, backwards = (figures.count(f"merge/gaps/{name}") for name in ("all", "missing", "backwards"))
    timed = gaps - missing
    if unreadable := figures.count("ingest/times/unreadable"):
        yield Notice(
            "warn",
            "merge",
            f"{counted(unreadable, 'time')} could not be read.",
            "Check `ingest.time_field`, or write times as ISO 8601 or epoch milliseconds.",
        )
    if missing:
        yield Notice(
            "warn" if missing > 0.2 * gaps else "info",
            "merge",
            f"Times are missing for {_share(missing, gaps, 'gap')}, so the text alone decided what to merge.",
            "If the logs have times under an unusual name, set `ingest.time_field`.",
        )
    if backwards:
        yield Notice(
            "warn" if backwards > 0.02 * timed else "info",
            "merge",
            f"Time runs backwards in {_share(backwards, timed, 'gap')}, so the text alone decided.",
            "Check the order of the messages, `ingest.time_field` and `ingest.order_field`.",
        )
    # Otherwise the pieces of a request join whatever the gap.
    if not figures.parameters["merge.attach_fragments"] and figures.parameters["merge.query"] == "request":
        yield from _bare_gap_rule(figures, timed)


def _bare_gap_rule(figures: Figures, timed: int) -> Iterator[Notice]:
    limit, coarse = figures.parameters["merge.max_gap_ms"], figures.count("merge/gaps/whole_seconds")
    # With times in whole seconds, a gap logged as 1 s may be anything under 2 s, so a lower limit cuts by chance.
    if coarse >= _ENOUGH_GAPS and coarse > 0.2 * timed and limit < 2000:
        yield Notice(
            "warn",
            "merge",
            f"Times are too coarse for the {limit:,} ms rule: {_share(coarse, timed, 'gap')} are whole seconds.",
            "Set `merge.attach_fragments` to true, or `merge.max_gap_ms` well above the clock's step, say to 3000.",
        )
    elif timed >= _ENOUGH_GAPS and (cut := figures.count("report/gaps_that_cut")) > 0.8 * timed:
        yield Notice(
            "warn",
            "merge",
            f"Little can merge: {_share(cut, timed, 'gap')} are {limit:,} ms or longer.",
            "Set `merge.attach_fragments` to true, or choose a larger `merge.max_gap_ms` from the histogram of gaps.",
        )


def _unanswered(figures: Figures) -> Iterator[Notice]:
    unanswered, messages = (figures.count(f"report/messages/{name}") for name in ("unanswered", "total"))
    # No parameter brings these into a row.
    context_only = sum(figures.kinds()[kind] for kind in ("attachment", "marked bad", "notice"))
    if messages >= _ENOUGH_TO_JUDGE and unanswered - context_only > 0.2 * messages:
        yield Notice(
            "warn",
            "merge",
            f"{_share(unanswered, messages, 'message')} are in no sample's query or reply.",
            "`unanswered.parquet` says why. A lower `merge.similarity` or a larger `merge.max_gap_ms` "
            "joins more; if the agent mostly speaks first, check `ingest.user_roles`.",
        )


def _splits(figures: Figures) -> Iterator[Notice]:
    parameters = figures.parameters
    if not figures.count("report/samples/total"):
        yield Notice(
            "bad",
            "funnel",
            "There are no samples: no user message is followed by a usable reply.",
            "Check who is who, with `ingest.user_roles` and `ingest.assistant_roles`.",
        )
        return
    if parameters["ingest.limit"]:
        return
    if not figures.rows("train"):
        yield Notice(
            "bad",
            "splits",
            "The train split is empty.",
            "Add plain dialogues, or lower `split.validation`, `split.test` and `split.max_detected_share`.",
        )
    for split in ("validation", "test"):
        rows = figures.rows(split)
        if parameters[f"split.{split}"] and rows < _ENOUGH_TO_SCORE:
            state = f"has {counted(rows, 'sample')}, so scores on it will be noisy" if rows else "is empty"
            grouped = ", or a finer `ingest.group_field`" * bool(parameters["ingest.group_field"])
            yield Notice(
                "info" if rows else "warn",
                "splits",
                f"The {split} split {state}.",
                f"Give more dialogues, or a larger `split.{split}`{grouped}.",
            )


def _drops(figures: Figures) -> Iterator[Notice]:
    dropped, samples = figures.count("report/dropped_as/repeat"), figures.count("report/samples/total")
    lost = sum(figures.count(f"report/repeats_from/{split}") for split in ("validation", "test"))
    meant = lost + figures.rows("validation") + figures.rows("test")
    if samples >= _ENOUGH_TO_JUDGE and dropped > 0.1 * samples:
        yield Notice(
            "warn",
            "splits",
            f"{_share(dropped, samples, 'sample')} were dropped as repeats.",
            "Check that no log is in `ingest.inputs` twice; `dropped.parquet` names each twin.",
        )
    elif meant >= _ENOUGH_TO_JUDGE and lost > 0.2 * meant:
        yield Notice(
            "warn",
            "splits",
            f"Validation and test lost {_share(lost, meant, 'sample')} as repeats, so rare ones weigh more.",
            "Read `dropped.parquet`. A higher `split.near_duplicate` takes fewer dialogues for twins.",
        )


def _adversarial(figures: Figures) -> Iterator[Notice]:
    detected, moved = figures.count("split/detected"), figures.count("split/moved_by_detection")
    dialogues = figures.count("split/dialogues")
    if detected > moved and not figures.parameters["ingest.limit"]:
        yield Notice(
            "warn",
            "adversarial",
            f"Dialect or typos were detected in {_share(detected, dialogues, 'dialogue')}; "
            f"{detected - moved:,} of these stay in train, validation and test.",
            "`split.max_detected_share` sets how many are held out.",
        )
    elif dialogues >= _ENOUGH_TO_JUDGE and moved > 0.05 * dialogues:
        yield Notice(
            "warn",
            "adversarial",
            f"Detection alone moved {_share(moved, dialogues, 'dialogue')} to the adversarial split.",
            "Check the report's examples. Words in `segment.lexicon` are left alone; "
            "`adversarial.detect_typos` and `adversarial.detect_dialect` turn detection off.",
        )
    if seen := figures.count("split/leakage/adversarial_samples_in_train"):
        yield Notice(
            "info",
            "adversarial",
            f"Train holds the messages of {counted(seen, 'adversarial sample')}; those are never dropped.",
            "To score only the perturbed rows, keep those that have an `adversarial_kind`.",
        )


def _references(figures: Figures) -> Iterator[Notice]:
    replies, exempt = figures.count("variants/replies"), figures.count("variants/exempt")
    if exempt + replies >= _ENOUGH_TO_JUDGE and exempt > 0.2 * (exempt + replies):
        yield Notice(
            "warn",
            "variants",
            f"BLEU says nothing about {_share(exempt, exempt + replies, 'sample')}: "
            "the reply is empty, an emoji or a lone 嗯.",
            "If the replies should have text, check `ingest.text_field` or `ingest.answer_field`.",
        )
