import shutil

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duckprep import DuckprepError, correct
from duckprep.core.default_models import BERT
from duckprep.models import hub
from duckprep.spelling import bert
from duckprep.spelling.confusions import confusions, rank_of
from duckprep.spelling.corrector import Corrector
from duckprep.spelling.windows import LONGEST, Windows

TYPOS = {
    "再接再励": "再接再厉",
    "希望你再接再励": "希望你再接再厉",
    "我想退活": "我想退货",
    "今天天汽真好，我门去公圆吧": "今天天气真好，我们去公园吧",
    "他的身休一直不太好": "他的身体一直不太好",
    "今天的碗饭很好吃": "今天的晚饭很好吃",
    "这是我的奴朋友": "这是我的女朋友",
    "招待不周，请多多包含": "招待不周，请多多包涵",
    "你知道什么事幸福吗": "你知道什么是幸福吗",
    "😀订单A12的物流信息一直没有更心": "😀订单A12的物流信息一直没有更新",
}
CLEAN = [
    "在吗？",
    "我吃了一碗饭",
    "能帮忙查订单吗？订单号是123456",
    "她说她明天不来了",
    "我的电话是[PHONE]，谢谢[微笑]",
    "我叫章建康，麻烦转给李平安先生",
    "一共三千五百六十元",
    "童鞋们，这是神马情况，有木有人知道",
    "侬今朝吃啥额？",
    "佢哋今日唔返工",
    "請問這個訂單什麼時候發貨？",
    "hello",
    "好",
    "",
]


def applied(text, edits):
    characters = list(text)
    for position, character, _ in edits.tolist():
        characters[position] = chr(character)
    return "".join(characters)


def test_typos_are_corrected():
    assert correct(TYPOS.keys()) == list(TYPOS.values())


def test_clean_text_names_numbers_slang_and_dialect_stay():
    assert correct(CLEAN) == CLEAN


def test_the_users_words_stay_while_other_typos_are_mended():
    assert correct(["我门都喜欢天汽真好这家店"], lexicon=["天汽真好"]) == ["我们都喜欢天汽真好这家店"]


def test_any_column_of_texts_is_taken():
    assert correct(pd.Series(["我想退活", None])) == ["我想退货", ""]
    assert correct([]) == []


@pytest.mark.parametrize("call", [lambda: correct("我想退活"), lambda: correct(["你好"], lexicon="你好")])
def test_a_lone_text_in_place_of_a_list_is_refused(call):
    with pytest.raises(DuckprepError, match="single text"):
        call()


def test_a_text_longer_than_the_model_reads_is_corrected_to_its_end():
    filler = "我们明天早上八点在学校门口集合，请大家准时到。" * 25
    assert correct([f"他的身休不好。{filler}谢谢你的帮住。"]) == [f"他的身体不好。{filler}谢谢你的帮助。"]


def test_a_bar_spares_second_looks_and_loses_no_text_that_clears_it(monkeypatch):
    corrector, texts, looks, fill = Corrector(BERT), [*TYPOS, "包邮不"], [], bert.Bert.fill
    monkeypatch.setattr(bert.Bert, "fill", lambda *given: looks.append(len(given[-1].odds)) or fill(*given))
    plain, barred = (
        [edits.tolist() for edits in corrector.edits(texts, bar) if (edits["odds"] > 2).any()] for bar in (0, 2)
    )
    assert plain and plain == barred
    assert looks[1] < looks[0]


def test_edits_do_not_depend_on_the_batch():
    corrector, texts = Corrector(BERT), [*TYPOS, *CLEAN, "我想换活", "我想退票"]
    alone = [corrector.edits([text])[0].tobytes() for text in texts]
    assert [edits.tobytes() for edits in corrector.edits(texts)] == alone


@settings(max_examples=20)
@given(st.text(st.sampled_from("我门想退活在见 ，a1😀\n\x00𠮷") | st.characters(codec="utf-8"), max_size=16))
def test_only_confusable_characters_ever_change(text):
    table = confusions()
    for typed, meant in zip(text, correct([text])[0], strict=True):
        if typed != meant:
            rank = rank_of(table, ord(typed))
            assert ord(meant) in table.characters[table.intended[table.starts[rank] : table.starts[rank + 1]]]


@given(st.lists(st.tuples(st.sampled_from(["你好", "你好，", "你好。", "𠮷你好"]), st.integers(1, 80)), max_size=5))
def test_windows_cover_a_text_once(parts):
    text = "".join(part * count for part, count in parts)
    windows = Windows.of(["", text])
    assert "".join(map(chr, windows.codes)) == text
    assert windows.starts.tolist() == windows.offsets[:-1].tolist()
    assert (windows.offsets[1:] - windows.offsets[:-1] <= LONGEST).all()


def test_a_model_with_no_adapter_corrects_too():
    corrector = Corrector(BERT, adapt=False)
    texts = ["这是我的奴朋友", "今天天汽真好，我门去公圆吧", "能帮忙查订单吗？"]
    assert not corrector.is_fine_tuned
    assert list(map(applied, texts, corrector.edits(texts))) == [TYPOS.get(text, text) for text in texts]


def test_a_copy_of_the_default_model_is_recognised(tmp_path):
    (tmp_path / "model.safetensors").symlink_to(hub.locate(BERT).folder / "model.safetensors")
    assert bert.is_default(hub.Model(tmp_path, "a copy"))
    assert not bert.is_default(hub.Model(tmp_path / "other", "another"))


@pytest.mark.parametrize(("files", "cause"), [([], "no vocabulary"), (["vocab.txt", "config.json"], "safetensors")])
def test_a_folder_that_holds_no_model_is_refused(tmp_path, files, cause):
    for name in files:
        shutil.copy(hub.locate(BERT).folder / name, tmp_path)
    with pytest.raises(DuckprepError, match=f"cannot correct spelling.*{cause}"):
        correct(["我想退活"], model=str(tmp_path))


def test_a_fine_tuned_model_is_recognised_and_decides_alone(monkeypatch):
    # The adapted network stands in for a checkpoint of which nothing is known.
    corrector, texts = Corrector(BERT), ["他的身休一直不太好", "能帮忙查订单吗？"]
    corrector.edits(texts)
    checkpoint = Corrector(BERT, adapt=False)
    checkpoint._bert._network = corrector._bert._network
    monkeypatch.delattr("duckprep.spelling.corrector.ranker")
    assert checkpoint.is_fine_tuned
    assert applied(texts[0], checkpoint.edits(texts)[0]) == TYPOS[texts[0]]
