from browser import needs_browser, open_page
from scoring.samples import sample, write_split

from duckprep import scoring

MARKUP = '<img src="x.png"><script>document.title = "ran"</script></td>{{ 1 + 1 }}'
REPLY = "您的订单已经发货了，请注意查收"


@needs_browser
def test_the_page_in_a_browser(tmp_path):
    samples = [sample(REPLY, scene=scene, query=MARKUP) for scene in ["售后"] * 12 + [MARKUP] * 12]
    folder = write_split(tmp_path / "test", samples)
    systems = {"<b>old</b>": [REPLY] * 12 + [MARKUP, "x" * 5000] * 6, "new": [REPLY] * 24}
    evaluation = scoring.evaluate(folder, systems, tokenizer="char")
    scoring.write_page(evaluation, tmp_path / "page.html")

    with open_page(tmp_path / "page.html") as page:
        assert page.evaluate("document.title") == "Scores · duckprep"
        assert page.texts("script, img") == page.requests() == page.errors() == []
        assert page.texts(".card strong") == [f"{evaluation.results['bleu']:.2f}", "100.00"]
        assert "BLEU above <b>old</b>" in page.texts(".verdict")[0]
        assert MARKUP in page.texts(".examples .text")
        good, bad = page.evaluate(
            "[...document.querySelectorAll('.heat tbody')[1].rows]"
            ".map(row => getComputedStyle(row.querySelector('.group')).backgroundColor)"
        )
        assert good.startswith("rgba(47, 125, 225")
        assert bad.startswith("rgba(235, 110, 30")
        assert not page.overflows()
        page.resize(420)
        assert not page.overflows()
