"""Files whose own columns show which row each reply answers."""

import pandas as pd
import pytest
from scoring.samples import sample, write_split

from duckprep import DuckprepError
from duckprep.scoring.inputs.replies import read_replies
from duckprep.scoring.inputs.splits import load_splits

QUERIES = ["在吗", "什么时候发货？", "能换货吗", "好的", "运费谁出", "好的"]
LABELS = ["在的，请讲", "明天发货，请留意短信", "可以的", "还有别的问题吗", "可以的", "祝您生活愉快"]
REPLIES = ["一", "二", "三", "四", "五", "六"]
SHUFFLE = [5, 4, 0, 3, 1, 2]
TABLE = pd.DataFrame({"predict": REPLIES})
# As LLaMA-Factory's `save_predictions` and ms-swift's `infer_dataset` write them.
FACTORY = TABLE.assign(
    prompt=[
        f"<|im_start|>user\n在吗<|im_end|>\n<|im_start|>user\n{q}<|im_end|>\n<|im_start|>assistant\n" for q in QUERIES
    ],
    label=[f"<think>\n\n</think>\n\n{label}\n" for label in LABELS],
)
SWIFT = pd.DataFrame({"response": REPLIES, "labels": LABELS, "logprobs": None, "messages": [[{"role": "user"}]] * 6})


@pytest.fixture
def read(tmp_path):
    rows = [sample(LABELS[at], query=query, sample_id=f"t{at}") for at, query in enumerate(QUERIES)]
    splits = load_splits(write_split(tmp_path / "test", rows))

    def read(table, name="a.jsonl"):
        path = tmp_path / name
        if name.endswith("jsonl"):
            table.to_json(path, orient="records", lines=True)
        else:
            {".csv": table.to_csv, ".xlsx": table.to_excel, ".parquet": table.to_parquet}[path.suffix](path)
        return read_replies(path, splits)[0].to_pylist()

    return read


def test_trainers_files_are_read_in_any_order(read):
    assert read(FACTORY) == read(FACTORY.iloc[SHUFFLE]) == REPLIES
    assert read(SWIFT) == read(SWIFT.iloc[[5, 0, 2, 1, 4, 3]]) == REPLIES


def test_a_label_that_the_trainer_cut_short_or_respelled_still_fits(read):
    assert read(FACTORY.assign(label=["在的, 请讲</s>", "明天发货", *LABELS[2:]])) == REPLIES


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (FACTORY.assign(label=[*LABELS[:3], "别处的回答", *LABELS[4:]]), "line 4: .*`label`.* fits none of the 6 rows"),
        (FACTORY.assign(prompt=[f"别处的问题{at}" for at in range(6)]), "line 1: .*`prompt`.* fits none"),
        (SWIFT.iloc[[0, 1, 1, 3, 4, 5]], "line 3: .*earlier replies"),
        (TABLE.assign(query=QUERIES).iloc[SHUFFLE], "line 4: .*several have this `query`"),
        (TABLE.assign(query=QUERIES[::-1], id=[f"t{at}" for at in range(6)]), "line 1: its `query` belongs to another"),
    ],
)
def test_contradictions_are_refused(read, table, message):
    with pytest.raises(DuckprepError, match=f"a.jsonl, {message}"):
        read(table)


@pytest.mark.parametrize("column", [{"query": QUERIES}, {"问题": QUERIES}, {"prompt": FACTORY["prompt"]}])
def test_queries_realign_a_file(read, column):
    replies = [*REPLIES[:5], REPLIES[3]]
    assert read(TABLE.assign(predict=replies, **column).iloc[SHUFFLE]) == replies


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet"])
def test_the_index_of_pandas(read, name):
    assert read(TABLE, name) == read(TABLE.assign(query=QUERIES).iloc[SHUFFLE], name) == REPLIES
    with pytest.raises(DuckprepError, match=r"(line|row) \d: .*shows that its rows are shuffled"):
        read(TABLE.iloc[SHUFFLE], name)


@pytest.mark.parametrize("ids", [["x1", "x2", "x3", "x4"], ["0", "1", "2", "3"]])
def test_unknown_ids_are_not_scored_as_text(splits, lines, ids):
    with pytest.raises(DuckprepError, match=rf"4 not in the split: {ids[0]} \(line 1\)"):
        read_replies(lines([f"{key}\t好的" for key in ids]), load_splits(splits / "test"))


def test_a_keyed_file_for_both_splits_serves_for_either(splits, lines, tmp_path):
    replies = {key: f"答{key}" for key in ["a3", "t1", "t2", "a1", "t3", "t4", "a2"]}
    pd.DataFrame({"custom_id": list(replies), "output": list(replies.values())}).to_csv(tmp_path / "a.csv")
    for source in (replies, tmp_path / "a.csv", lines([f"{key}\t{text}" for key, text in replies.items()])):
        assert read_replies(source, load_splits(splits / "adversarial"))[0].to_pylist() == ["答a1", "答a2", "答a3"]
        assert read_replies(source, load_splits(splits / "test"))[0].to_pylist() == ["答t1", "答t2", "答t3", "答t4"]
    with pytest.raises(DuckprepError, match="1 not in the split: z"):
        read_replies(replies | {"z": "好"}, load_splits(splits / "test"))
