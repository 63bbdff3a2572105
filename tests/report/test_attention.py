import json
import re

import pytest

from duckprep.core.layout import Layout
from duckprep.core.params import Params
from duckprep.core.params.listing import settings
from duckprep.engine.counts import nested
from duckprep.ingest.reasons import Reason
from duckprep.report.attention import notices
from duckprep.report.figures import Figures

DEFAULTS = {setting.name: setting.value for setting in settings(Params())}
HEALTHY = {
    "ingest/records": 5000,
    "merge/gaps/all": 1000,
    "merge/gaps/whole_seconds": 2,
    "split/dialogues": 5000,
    "split/detected": 10,
    "split/moved_by_detection": 10,
    "variants/replies": 1000,
    "report/messages/total": 20_000,
    "report/messages/unanswered": 500,
    "report/samples/total": 10_000,
    "report/dropped_as/repeat": 20,
    "report/stock_kept": 500,
    "report/commonest_train_reply": 60,
    "report/reply_in_train/test": 70,
    "report/gaps_that_cut": 200,
    "train": 9000,
    "validation": 490,
    "test": 490,
}

NO_ROWS = {"report/stock_kept": 0, "report/commonest_train_reply": 0, "report/reply_in_train/test": 0}
BARE = {"merge.attach_fragments": False}

# What differs from a healthy run, and the notice: its level, a part of its fact and a part of its remedy.
CASES = [
    ({"ingest.limit": 10, "test": 0, **NO_ROWS}, "bad", "trial on the first 10 dialogues", "--limit"),
    ({"ingest.mask": False}, "warn", "not masked", "ingest.mask"),
    ({"segment/gold_sentences": 9}, "warn", "segmenter got worse", "segment.gold"),
    ({"ingest/rejects_by_reason/no_text": 50}, "warn", "50 of 5,000 records (1.0%)", "ingest.text_field"),
    ({"ingest/rejects_by_reason/no_source": 1}, "warn", "1 file skipped", "ingest.inputs"),
    ({"ingest/rejects_by_reason/cut_short": 2}, "warn", "2 files read only in part", "again"),
    ({"ingest/rejects_by_reason/group_chat": 7}, "warn", "7 records left out", "ingest.id_field"),
    ({"ingest/rejects_by_reason/no_speech": 1}, "info", "1 record left out", "rejects.parquet"),
    ({"ingest/repeated_ids": 3}, "info", "3 dialogues reused an id", "ingest.group_field"),
    ({"ingest/times/unreadable": 4}, "warn", "4 times could not be read", "ingest.time_field"),
    ({"merge/gaps/missing": 1000, "merge/gaps/whole_seconds": 0}, "warn", "missing", "ingest.time_field"),
    ({"merge/gaps/missing": 3}, "info", "3 of 1,000 gaps", "ingest.time_field"),
    ({"merge/gaps/backwards": 100}, "warn", "backwards", "ingest.order_field"),
    ({"merge/gaps/whole_seconds": 1000, **BARE}, "warn", "too coarse for the 800 ms rule", "merge.max_gap_ms"),
    ({"report/gaps_that_cut": 950, **BARE}, "warn", "Little can merge", "merge.max_gap_ms"),
    ({"report/messages/unanswered": 9000}, "warn", "9,000 of 20,000 messages", "merge.similarity"),
    ({"report/samples/total": 0, "train": 0, "test": 0, **NO_ROWS}, "bad", "no samples", "ingest.user_roles"),
    ({"train": 0, **NO_ROWS}, "bad", "train split is empty", "split.test"),
    ({"validation": 0}, "warn", "validation split is empty", "split.validation"),
    ({"test": 12, "ingest.group_field": "user"}, "info", "has 12 samples", "ingest.group_field"),
    ({"report/stock_kept": 4000}, "warn", "4,000 of 10,000 samples (40.0%)", "clean.drop_flags"),
    ({"report/dropped_as/stock": 3500}, "warn", "the cap took 3,500", "clean.max_repeats"),
    ({"report/dropped_as/stock": 30}, "info", "530 of 10,000", "clean.max_repeats"),
    ({"report/commonest_train_reply": 270}, "warn", "270 of 9,000 train rows (3.0%)", "clean.max_repeats"),
    ({"report/reply_in_train/validation": 136, "report/pair_in_train/test": 9}, "warn", "(21.0%)", "clean.rules"),
    ({"report/cleaning/notice": 150, "report/dropped_as/not_speech": 90}, "warn", "cost 90 rows", "cleaning.parquet"),
    ({"report/cleaning/replace": 300}, "warn", "300 changes", "cleaning.parquet"),
    ({"report/cleaning/attachment": 2}, "info", "2 of 20,000 messages", "clean.rules"),
    ({"report/dropped_as/rule": 2000}, "warn", "Rules dropped 2,000 of 10,000", "clean.plugins"),
    ({"report/dropped_as/repeat": 5000}, "warn", "dropped as repeats", "ingest.inputs"),
    ({"report/repeats_from/test": 400}, "warn", "lost 400 of 1,380 samples", "split.near_duplicate"),
    ({"split/detected": 4000}, "warn", "3,990 of these stay", "split.max_detected_share"),
    ({"split/detected": 600, "split/moved_by_detection": 600}, "warn", "moved 600", "detect_typos"),
    ({"split/leakage/adversarial_samples_in_train": 1}, "info", "1 adversarial sample;", "adversarial_kind"),
    ({"variants/exempt": 900}, "warn", "BLEU says nothing", "ingest.text_field"),
]


def noticed(changes):
    values = HEALTHY | changes
    manifest = {
        "parameters": DEFAULTS | {name: value for name, value in values.items() if "." in name},
        "splits": {name: {"samples": values[name]} for name in ("train", "validation", "test")},
    }
    return notices(Figures(manifest, nested({name: value for name, value in values.items() if "/" in name})))


@pytest.mark.parametrize(("changes", "level", "fact", "remedy"), CASES)
def test_each_trouble_gives_one_notice_with_its_remedy(changes, level, fact, remedy):
    (notice,) = noticed(changes)
    assert notice.level == level
    assert fact in notice.fact
    assert remedy in notice.remedy
    named = re.findall(r"\b(?:ingest|clean|segment|merge|adversarial|split|variants)\.\w+", notice.remedy)
    assert set(named) <= set(DEFAULTS)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"merge/gaps/whole_seconds": 1000, "merge.max_gap_ms": 3000, **BARE},
        {"merge/gaps/whole_seconds": 1000},
        {"report/gaps_that_cut": 950},
        {"report/gaps_that_cut": 950, "merge.query": "run", **BARE},
        {"validation": 0, "split.validation": 0},
        {"variants/replies_by_count/0": 900},
        {"report/messages/unanswered": 9000, "ingest/edits/attachment_as_placeholder": 8000},
    ],
)
def test_nothing_is_said_where_nothing_is_to_do(changes):
    assert noticed(changes) == []


def test_the_gravest_comes_first():
    found = noticed({"ingest/repeated_ids": 1, "ingest.mask": False, "train": 0, **NO_ROWS})
    assert [notice.level for notice in found] == ["bad", "warn", "info"]


@pytest.mark.parametrize("reason", Reason)
def test_every_reason_to_reject_is_noticed(reason):
    (notice,) = noticed({f"ingest/rejects_by_reason/{reason.key}": 1})
    assert reason.phrase in notice.fact


def test_the_stages_write_the_metrics_that_notices_read(project):
    """A metric that is absent reads as 0, so a renamed one would silence its notice."""
    folder = Layout.of(project).metrics
    for name in {name for changes in [HEALTHY, *(case[0] for case in CASES)] for name in changes if "/" in name}:
        stage, *steps = name.split("/")
        level = json.loads((folder / f"{stage}.json").read_bytes())
        for step in steps[:1] if steps[0] == "rejects_by_reason" else steps:
            assert step in level, name
            level = level[step]
