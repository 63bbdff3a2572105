import pandas as pd
import pyarrow as pa
import pytest

from duckprep import DuckprepError, dialect, mandarin
from duckprep.dialects import Transcriber

SPOKEN = {
    "wuu": "侬今朝吃啥额？ 儂今朝喫啥額？ 格个物事几钿？ 吾伐晓得 箇是新個 我呃手机坏脱了"
    " 玛丽是学校个老师。 伊垃海汏浴",
    "yue": "你食咗饭未呀？ 你係邊個？ 我既订单几时发货呀 我地听日去边度玩 快D啦 佢哋喺𠮶度 我系香港人"
    " 街市D猪肉又贵左 距一个人食晒成只鸡",
    "nan": "歹势，我毋知影 你食饱未？ 今仔日天氣真好 这个偌济钱",
    "sichuan": "你在做啥子哦 这个火锅巴适得板 莫得问题 你啷个还不发货",
    "dongbei": "你干哈呢 这嘎达老冷了 这衣服埋汰了 咱俩唠唠嗑",
}
MANDARIN = [
    "花呗额度是多少",
    "跟上时代的步伐",
    "伊朗和伊拉克的关系",
    "吾辈当自强",
    "你在干啥呢？",
    "咋回事啊，为啥还没发货",
    "那咱走吧",
    "明朝的皇帝是谁",
    "今朝有酒今朝醉",
    "请勿吸烟",
    "不喜勿入",
    "他撒个谎就过去了",
    "我个人觉得不错",
    "给孩子个机会",
    "帮我推荐个酒店",
    "宝马5系多少钱",
    "我是中文系的",
    "他系着围巾",
    "一点解决办法都没有",
    "然而家里没人",
    "你地址发我",
    "这个价格个人觉得贵",
    "少放辣可以吗",
    "阿拉丁神灯",
    "主演是伊莎贝尔·于佩尔",
    "约翰·列侬",
    "怎么会得感冒",
    "唔，让我想想",
    "我喜欢《你知唔知》这首歌",
    "他們的關係很好",
    "乾隆是著名的皇帝",
    "出门在外多交个朋友",
    "大概要多少个",
    "帮我改个地址",
    "帮我占个座",
    "钢琴有多少个键",
    "还需要瞳距。",
    "出了啥事？",
    "我昨日等了一个钟头",
    "猫咪就在门口",
    "阿里个人账号",
    "今天浪到半夜",
    "周末去外地浪",
    "唔哦，好厉害",
    "唔好吧，那就听你的",
    "唔我再想想",
    "蛮钟意的",
    "终于买到钟意已久的沙发",
    "前面左转，从D口进站",
    "新家距地铁站只有三百米",
    "既要便宜又要好用",
    "每天吃一片维生素D",
    "我喜欢《佢哋嘅故事》这首歌",
    "成都好好玩啊",
    "这里的夏天好长啊",
    "咩咩咩咩咩咩咩咩",
    "建议少食甜食",
    "@冇嘢做嘅猫 明天见",
    "明天见 @冇嘢做嘅猫",
    "@冇嘢做嘅猫",
    "hello😀",
    "[PHONE]",
]


@pytest.mark.parametrize(("code", "text"), [(code, text) for code in SPOKEN for text in SPOKEN[code].split()])
def test_names_the_dialect(code, text):
    assert dialect([text]) == [code]


@pytest.mark.parametrize("text", MANDARIN)
def test_mandarin_stays_mandarin_and_unchanged(text):
    assert (dialect([text]), mandarin([text])) == (["cmn"], [text])


def test_one_quoted_word_does_not_make_a_long_text_dialect():
    assert dialect(["今天我们去了很多地方，" * 10 + "他教我说唔该。", "佢哋唔喺度，" * 500]) == ["cmn", "yue"]


def test_a_word_that_mandarin_borrows_is_short_of_certain():
    texts = pa.array(["一边散步一边唠嗑", "佢哋唔喺度"])
    assert Transcriber.load().identify(texts, least=5).tolist() == [-1, 1]


@pytest.mark.parametrize(("code", "text"), [("wuu", "我想吃眼水果"), ("wuu", "我寻着钥匙了"), ("yue", "留返个位比我")])
def test_the_classifier_finds_dialect_without_a_telling_word(code, text):
    assert Transcriber.load().evidence(pa.array([text]), words_only=True).max() < 4
    assert dialect([text]) == [code]


def test_only_a_sure_verdict_of_the_classifier_is_certain():
    texts, transcriber = pa.array(["我寻着钥匙了", "留返个位比我"]), Transcriber.load()
    assert transcriber.identify(texts, least=5).tolist() == [-1, 1]
    assert transcriber.identify(texts, least=6).tolist() == [-1, -1]
    # The stage names the dialect from the evidence.
    assert transcriber.evidence(texts).argmax(axis=1).tolist() == [0, 1]


def test_protected_words_count_for_neither_the_classifier_nor_the_quick_test():
    texts = ["我寻着钥匙了", "留返个位比我", "我在食咗未茶餐厅"]
    assert dialect(texts) == ["wuu", "yue", "yue"]
    assert dialect(texts, lexicon=["寻着", "留返个位比", "食咗未"]) == ["cmn"] * 3


def test_a_short_word_is_decisive_only_on_its_own():
    assert dialect(["打望", "他在打望远镜的主意"]) == ["sichuan", "cmn"]


@pytest.mark.parametrize("wrap", [list, pd.Series, pa.array, lambda texts: pa.chunked_array([texts])])
def test_takes_any_column_and_missing_texts(wrap):
    texts = wrap(["侬好", None, ""])
    assert (dialect(texts), mandarin(texts)) == (["wuu", "cmn", "cmn"], ["你好", "", ""])


def test_no_texts_and_a_bare_text():
    assert dialect([]) == mandarin([]) == []
    with pytest.raises(DuckprepError, match="single text"):
        dialect("侬好")
