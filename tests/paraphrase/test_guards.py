import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckprep.paraphrase.guards import Guards


@pytest.mark.parametrize(
    ("original", "variant", "guard"),
    [
        ("明天见", "后天见", "times"),
        ("上周三寄的", "下周三寄的", "times"),
        ("早上送到", "晚上送到", "times"),
        ("可以退款", "不可以退款", "negation"),
        ("我还没吃饭", "我还吃饭", "negation"),
        ("别放香菜", "放香菜", "negation"),
        ("三天内发货", "五天内发货", "numbers"),
        ("一共20元", "一共20美元", "numbers"),
        ("要4分以上的", "要4分以下的", "numbers"),
        ("拍M码", "拍L码", "numbers"),
        ("我给你打电话", "你给我打电话", "persons"),
        ("我去取", "他去取", "persons"),
        ("已经到家了", "你已经到家了", "persons"),
        ("带伞了吗", "带伞了", "question"),
        ("这款有货。", "这一款有货？", "question"),
        ("好的，谢谢。", "好的 谢谢！", "wording"),
        ("我这就给您看", "这边这就给您看", "stutter"),
        ("如果是这样", "要是是这样", "stutter"),
        ("10分为非常满意", "10分为十分满意", "stutter"),
        ("您问的是哪个网点？", "请问您问的是哪个网点？", "stutter"),
        ("去和平饭店吧", "去和平宾馆吧", "names"),
    ],
)
def test_a_change_of_meaning_is_caught(original, variant, guard):
    assert Guards(original, ["和平饭店"]).broken(variant) == guard


@pytest.mark.parametrize(
    ("original", "variant"),
    [
        ("带伞了吗？", "你带伞了吗？"),
        ("有货吗？", "有没有货？"),
        ("看过吗？", "看过没有？"),
        ("这家很不错", "这家很好"),
        ("周三一共20元", "星期三总共20块钱"),
        ("我们一起去", "咱们一同去"),
        ("你稍等", "您稍等一下"),
    ],
)
def test_other_wording_passes(original, variant):
    assert Guards(original).broken(variant) is None


@given(st.lists(st.integers(0, 10**9), min_size=2, max_size=2, unique=True), st.sampled_from("元天件号%"))
def test_no_number_may_become_another(numbers, unit):
    first, second = (f"订单上写的是{number}{unit}" for number in numbers)
    assert Guards(first).broken(second) == "numbers"
