"""The report, the vector timeline and the usage table."""

import csv
import io
import os
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from inspector.errors import InspectorError, NameTakenError
from inspector.pruning.presets import AGGRESSIVE
from inspector.sharing import html_report, save_shared, timeline_svg, usage_csv
from inspector.tokens.weights import weigh
from tests.builders import ClaudeLog, call, log_lines, result
from tests.support import LONG_RUN, planned, unpruned, weighed

MARKUP = '"></title></pre><script>go()</script><img src=x.png>\x00\ud83d\uffff'
SVG = "{http://www.w3.org/2000/svg}"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def marked_up():
    log = ClaudeLog(model=MARKUP).user("task", MARKUP)
    for n in range(8):
        log.assistant(f"a{n}", call(f"c{n}", MARKUP, command=MARKUP))
        log.user(f"r{n}", result(f"c{n}", log_lines(200, f"x{n}")))
    return planned(weigh(log.session()), AGGRESSIVE.choices)


@pytest.fixture(scope="module")
def plan():
    return planned(weighed(LONG_RUN), AGGRESSIVE.choices)


def rows_of(table):
    return list(csv.DictReader(io.StringIO(table.removeprefix("\ufeff"))))


def test_the_report_shows_markup_as_text_and_loads_nothing(marked_up):
    report = html_report(marked_up)
    page = Page(report.encode().decode())
    assert "<script>go()</script>" in page.text
    assert page.tags.isdisjoint({"script", "img", "link", "a", "iframe", "image"})
    assert page.attributes.isdisjoint({"src", "href"})
    assert set(re.findall(r"url\((.*?)\)|@import", report)) == {"#cut"}


def test_the_report_s_stages_add_up_and_give_their_reasons(plan):
    report = html_report(plan)
    saved = re.findall(r'class="saved">−([\d,]+)<', report)
    total = sum(int(figure.replace(",", "")) for figure in saved)
    assert plan.tokens_before - total + plan.note_tokens + plan.trail_tokens == plan.tokens_after
    text = Page(report).text
    assert all(str(plan.cuts[at].reason) in text for at in plan.last_cut if at >= 0)


def test_a_report_says_when_nothing_is_cut():
    assert "Nothing is cut." in html_report(unpruned(weighed(LONG_RUN)))


def test_the_svg_is_well_formed_shapes_and_text(marked_up):
    picture = ElementTree.fromstring(timeline_svg(marked_up).encode())
    tags = {node.tag.removeprefix(SVG) for node in picture.iter()}
    assert tags <= {"svg", "defs", "pattern", "g", "rect", "path", "circle", "text", "title"}
    assert "<script>" in "".join(picture.itertext())


def test_the_svg_draws_only_the_range_in_view(plan):
    weights = plan.cascade.weights
    part = max(plan.session.live, key=lambda part: weights.tokens[part.index])
    left = weights.overhead + sum(weights.tokens[: part.index])
    picture = ElementTree.fromstring(timeline_svg(plan, view=(left + 10, left + 500)))
    lanes = [group for group in picture.iter(f"{SVG}g") if group[1].get("height") == "80"]
    assert [group[0].text.split()[0] for group in lanes] == [f"#{part.number}"]


def test_the_table_has_each_recorded_request():
    rows, usage = rows_of(usage_csv(weighed(LONG_RUN))), weighed(LONG_RUN).session.usage
    assert [int(row["input_tokens"]) for row in rows] == [u.prompt_tokens for u in usage]
    assert all(float(row["list_price_usd"]) > 0 and row["response"] for row in rows)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "＝1", 'a;"=1'])
def test_no_cell_starts_a_formula(text):
    weights = weigh(ClaudeLog(model=text).user("u").assistant("a", text, usage=10).session())
    (row,) = rows_of(usage_csv(weights))
    for cell in (row["model"], row["response"]):
        assert cell.split(";")[-1].startswith("'")
        assert cell.replace("'", "") == text.strip()


def test_a_shared_file_is_private_and_replaces_nothing_unasked(tmp_path):
    source, target = tmp_path / "session.json", tmp_path / "report.html"
    source.write_text("session")
    save_shared("report", target, source, overwrite=False)
    assert os.name == "nt" or target.stat().st_mode & 0o077 == 0
    with pytest.raises(NameTakenError):
        save_shared("again", target, source, overwrite=False)
    (tmp_path / "alias").hardlink_to(source)
    with pytest.raises(InspectorError, match="it is the source"):
        save_shared("again", tmp_path / "alias", source, overwrite=True)
    assert (source.read_text(), target.read_text()) == ("session", "report")
