import csv
import json
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from scoring.samples import sample, write_split
from sklearn.metrics import cohen_kappa_score

from duckprep import DuckprepError, scoring
from duckprep.scoring.ratings.agreement import kappa, majority

WORDS = [f"w{at}" for at in range(12)]
ODD = ["=1+1", "+86 热线", "-_-", "@小黄鸭", "#N/A", "a\x00b"]


@pytest.fixture
def export(tmp_path, lines, command):
    folder = write_split(tmp_path / "test", [sample(" ".join(WORDS), query=f"问{at}") for at in range(120)])
    random = np.random.default_rng(0)
    strong = [" ".join(word for word in WORDS if random.random() < 0.8) + " y" for _ in range(120)]
    files = lines(ODD * 20, "weak.txt"), lines(strong, "strong.txt")

    def run(name="sheet.xlsx"):
        command("ratings", "export", folder, *files, "--tokenizer", "whitespace", "-o", tmp_path / name)
        return tmp_path / name, tmp_path / "sheet.key.json"

    return run


def fill(sheet, name, rate):
    book = openpyxl.load_workbook(sheet)
    for row in book["ratings"].iter_rows(min_row=2):
        row[3].value = rate(row[2].value)
    book.save(sheet.with_name(name))
    return sheet.with_name(name)


def by_length(reply):
    return min(5, 1 + reply.count("w") // 3)


def test_the_sheet_is_blind_shuffled_and_all_text(export):
    sheet, key = export()
    rows = list(openpyxl.load_workbook(sheet)["ratings"].iter_rows(min_row=2))
    assert (len(rows), len({row[1].value for row in rows})) == (200, 100)
    assert {cell.data_type for row in rows for cell in row[:3]} == {"s"}
    assert {*ODD[:-1], "a b"} <= {row[2].value for row in rows}
    with zipfile.ZipFile(sheet) as archive:
        xml = b"".join(map(archive.read, archive.namelist()))
    assert not any(word in xml for word in (b"<f>", b"weak", b"strong"))
    order = [item["systems"] == ["weak"] for item in json.loads(key.read_bytes())["items"]]
    assert 70 < np.count_nonzero(np.diff(order)) < 130


def test_a_csv_sheet_has_a_bom_and_no_formula(export):
    sheet, _ = export("sheet.csv")
    assert sheet.read_bytes().startswith(b"\xef\xbb\xbfitem,")
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert "'=1+1" in cells
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_an_export_never_overwrites(export):
    export()
    with pytest.raises(DuckprepError, match="exists"):
        export()


def test_reading_back(export, command):
    sheet, key = export()
    first = fill(sheet, "ann.xlsx", by_length)
    # The second rater sorts the rows, types as a Chinese keyboard does, skips one, and saves as CSV.
    rows = sorted(openpyxl.load_workbook(first)["ratings"].iter_rows(min_row=2, values_only=True))
    typed = ["Item;Rating", f"{rows[0][0]};", *(f"{row[0]};{chr(0xFF10 + row[3])}分" for row in rows[1:])]
    (second := sheet.with_name("bo.csv")).write_text("\n".join(typed), "utf-8-sig")

    results = json.loads(command("ratings", "read", key, first, second, "--json"))
    assert results["raters"] == {"ann": 200, "bo": 199}
    assert results["agreement"] == {"method": "Cohen", "items": 199, "kappa": 1, "weighted_kappa": 1}
    assert results["systems"]["weak"]["mean_majority"] == 1 < results["systems"]["strong"]["mean_majority"]

    replies = [item["reply"] for item in json.loads(key.read_bytes())["items"]]

    def correlation(k):
        scorer = scoring.Scorer([[" ".join(WORDS)]] * len(replies), tokenizer="whitespace", k=k)
        scores = scorer.sentences(replies)["bleu"].to_numpy().round(9)
        return spearmanr(scores, [by_length(reply) for reply in replies]).statistic

    search = results["k_search"]
    assert results["correlations"]["bleu"]["spearman"] == pytest.approx(correlation(0.1))
    assert [point["k"] for point in search["curve"]][::49] == [0.01, 0.5]
    assert search["best_spearman"] == pytest.approx(correlation(search["best_k"]))
    assert search["best_spearman"] == pytest.approx(max(point["spearman"] for point in search["curve"]))
    printed = command("ratings", "read", key, first, second)
    assert "Cohen kappa is 1.000" in printed
    assert f"{search['best_k']:g} follows the ratings best" in printed


def test_one_rater_who_never_varies(export, command):
    sheet, key = export()
    printed = command("ratings", "read", key, fill(sheet, "ann.xlsx", lambda reply: 3))
    assert "Kappa needs two" in printed
    assert "k cannot be searched" in printed


def test_faults_in_sheets_are_named(export, command):
    sheet, key = export()
    (foreign := sheet.with_name("foreign.csv")).write_text("item,rating\nR123,4\n")
    for arguments, message in [
        ((key, fill(sheet, "ann.xlsx", lambda reply: 6)), "ann.xlsx, row 2: the rating '6'"),
        ((key, sheet), "`rating` column is empty"),
        ((key, foreign), "line 2: the item 'R123' is not in the key"),
        ((sheet, sheet), "is not the .key.json file"),
    ]:
        with pytest.raises(DuckprepError, match=message):
            command("ratings", "read", *arguments)


def test_majority():
    ratings = np.array([[1, 1, 5], [1, 4, 5], [2, 4, np.nan], [np.nan, 3, np.nan]])
    assert majority(ratings).tolist() == [1, 4, 2, 3]


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5)), max_size=20))
def test_cohen_s_kappa_equals_scikit_learn_s(pairs):
    ratings = np.array([(1, 2), *pairs], float)
    ours = kappa(ratings)
    for name, weights in (("kappa", None), ("weighted_kappa", "quadratic")):
        assert ours[name] == pytest.approx(cohen_kappa_score(*ratings.T, labels=range(1, 6), weights=weights))


def test_fleiss_kappa():
    # Pairs agree in (1 + 1/3 + 1 + 0) / 4 = 7/12 of cases; by chance in (6² + 5² + 1²) / 12² = 31/72.
    found = kappa(np.array([[1, 1, 1], [1, 1, 2], [2, 2, 2], [1, 2, 3]], float))
    assert (found["method"], found["kappa"]) == ("Fleiss", pytest.approx((7 / 12 - 31 / 72) / (1 - 31 / 72)))
