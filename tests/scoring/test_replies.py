"""Files of replies and references, as users save them."""

import json

import pandas as pd
import pytest

from duckprep import DuckprepError, scoring
from duckprep.scoring.inputs.replies import read_replies
from duckprep.scoring.inputs.splits import load_splits

IDS = ["t1", "t2", "t3", "t4"]
TEXTS = ["已经发货了，请查收", "", '他说"带伞",别忘了', "42"]
KEYED = pd.DataFrame({"sample_id": IDS, "prediction": TEXTS})[::-1]


def read(splits, source, column=None):
    return read_replies(source, load_splits(splits / "test"), column)[0].to_pylist()


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


FILES = {
    "lines.txt": lambda path: path.write_text("\n".join(TEXTS), "utf-8"),
    "windows.txt": lambda path: path.write_text("\n".join(TEXTS) + "\n", "utf-8-sig", newline="\r\n"),
    "gbk.txt": lambda path: path.write_text("\n".join(TEXTS), "gbk"),
    "keyed.jsonl": lambda path: path.write_text(jsonl(KEYED.to_dict("records")) + "\n"),
    "jsonl.out": lambda path: path.write_text(jsonl(KEYED.to_dict("records"))),
    "array.json": lambda path: KEYED.to_json(path, orient="records", indent=2),
    "object.json": lambda path: path.write_text(json.dumps(dict(zip(IDS, TEXTS, strict=True)))),
    "in-order.jsonl": lambda path: path.write_text(jsonl({"predict": text, "label": "x"} for text in TEXTS)),
    "indexed.csv": lambda path: KEYED.to_csv(path),
    "semicolons.CSV": lambda path: KEYED.to_csv(path, sep=";", index=False, encoding="utf-16"),
    "titled.csv": lambda path: path.write_text(
        "模型回复\n\n" + KEYED.to_csv(index=False, header=["Sample ID", "模型"]) + ",\n", "utf-8"
    ),
    "beside-the-reference.parquet": lambda path: KEYED.assign(reply="原文").to_parquet(path),
    "batch.jsonl": lambda path: path.write_text(
        jsonl(KEYED.rename(columns={"sample_id": "custom_id"}).assign(id="x").to_dict("records"))
    ),
    "keyed.txt": lambda path: path.write_text("".join(f"{key}\t{text}\n" for key, text in KEYED.values), "utf-8"),
    "numbered.csv": lambda path: KEYED[::-1][["prediction"]].to_csv(path, index_label="idx"),
    "book.xlsx": lambda path: KEYED.to_excel(path, index=False),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_replies(splits, tmp_path, name):
    FILES[name](tmp_path / name)
    assert read(splits, tmp_path / name) == TEXTS


def test_python_sources(splits):
    assert read(splits, TEXTS) == read(splits, dict(zip(IDS[::-1], TEXTS[::-1], strict=True))) == TEXTS


def test_missing_extra_and_repeated_ids_are_all_named(splits, tmp_path):
    path = tmp_path / "replies.jsonl"
    path.write_text(jsonl({"sample_id": key, "reply": "好"} for key in ["t1", "t9", "t1", "t4"]))
    with pytest.raises(DuckprepError) as raised:
        read(splits, path)
    for part in (
        "2 missing: t2, t3",
        "1 not in the split: t9 (line 2)",
        "repeated: t1 (line 1), t1 (line 3)",
    ):
        assert part in str(raised.value)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "a\nb\nc\n", "has 3 lines for the 4 rows of test"),
        ("a.txt", "a\nb\nc\nd\ne\n", "has 5 lines"),
        ("a.txt", "a\nb\nc\nd\n\n", "at the end are blank"),
        ("a.txt", "", "has 0 lines"),
        ("a.jsonl", "", "has 0 replies"),
        ("a.jsonl", '{"predict": "a"}\n{"predict": "b"}\n', "2 replies and no `sample_id`"),
        ("a.jsonl", '{"sample_id": "t1", "reply": "a"}\n{"sample_id\n', "line 2: not valid JSON"),
        ("a.jsonl", '{"id": "t1", "reply": "a"}\n{"id": "t2", "reply": null}', "line 2: `reply` is missing"),
        ("a.jsonl", '{"id": "t1", "reply": ["a"]}', "is not a text"),
        ("a.csv", "sample_id,output,response\nt1,a,b\n", "which column holds the replies"),
        ("a.csv", "sample_id,reply\nt1,a,b\n", "line 2: has cells to the right of the header"),
        ("a.csv", 'sample_id,reply\nt1,"a\nt2,b\n', "line 2: its quotation marks"),
        ("a.csv", "t1,a\nt2,b\n", "no header row"),
        ("a.csv", "idx,reply\n1,a\n0,b\n3,c\n2,d\n", "`idx` shows that its rows are shuffled"),
        ("a.txt", "a ||| b\n" * 4, "They come first"),
        ("a.txt", "t1\ta\nt2\tb\nt3\tc\nt3\td\n", "do not match"),
        ("a.txt", "a\tt1\nb\tt2\nc\tt3\nd\tt4\n", "do not match"),
        ("a.txt", "t1\ta\t1\nt2\tb\t1\nt3\tc\t1\nt4\td\t1\n", "more than two columns"),
        ("a.txt", "t1;a\nt2;b\nt3;c\nt4;d\n", "hold sample ids"),
        ("a.parquet", "text", "cannot be read as Parquet"),
        ("a.xlsx", "text", "cannot be read as an Excel workbook"),
    ],
)
def test_faults_name_the_file_and_the_cause(splits, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(DuckprepError, match=f"{name}.*{message}"):
        read(splits, tmp_path / name)


def test_a_column_can_be_named(splits, tmp_path):
    KEYED.assign(Mine="好").to_csv(tmp_path / "a.csv")
    assert read(splits, tmp_path / "a.csv", "Mine") == ["好"] * 4
    with pytest.raises(DuckprepError, match="has no column `theirs`"):
        read(splits, tmp_path / "a.csv", "theirs")


def test_the_references_are_not_taken_for_the_replies_beside_them(splits, tmp_path):
    table = pd.read_parquet(splits / "test")[["sample_id", "reply"]]
    table.assign(mine=["一", "二", "三", "四"]).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(DuckprepError, match="`reply` holds the references"):
        read(splits, tmp_path / "a.parquet")
    table.assign(model="模型").to_parquet(tmp_path / "a.parquet")
    assert read(splits, tmp_path / "a.parquet") == table["reply"].tolist()


def test_replies_that_begin_with_numbers_are_not_keyed(lines):
    splits = load_splits(lines(["a", "b"], "references.txt"))
    assert read_replies(lines(["2 天", "1"]), splits)[0].to_pylist() == ["2 天", "1"]
    assert read_replies(lines(["2\t乙", "1\t甲"]), splits)[0].to_pylist() == ["甲", "乙"]


def test_blank_lines_after_the_references_are_named(lines):
    with pytest.raises(DuckprepError, match="end of the references are blank"):
        read_replies(lines(["a"]), load_splits(lines(["a", " "], "references.txt")))


def test_plain_references(lines):
    scorer = scoring.Scorer.load(lines(["明天见 ||| 明天再见|||", "嗯", ""], "references.txt"))
    assert scorer.split.samples["references"].to_pylist() == [["明天见", "明天再见"], ["嗯"], [""]]
    assert scorer.counted.tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("place", "message"),
    [("splits/validation", "no rows"), ("nowhere", "no such file"), (".", "holds no splits")],
)
def test_nothing_to_score(splits, place, message):
    with pytest.raises(DuckprepError, match=message):
        load_splits(splits.parent / place)


def test_systems_are_named_apart_and_in_training_order(lines, tmp_path):
    for name in ("run/step-1000.txt", "run/step-900.txt", "a/out.txt", "b/out.txt"):
        lines([], name)
    assert list(scoring.name_systems([tmp_path / "run"])) == ["step-900", "step-1000"]
    assert list(scoring.name_systems([tmp_path / "a", tmp_path / "b"])) == ["a/out", "b/out"]
