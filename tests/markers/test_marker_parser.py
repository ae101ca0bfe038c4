import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import marker_parser
from hermes_attune.markers.parser import MAX_QUERY_CHARS, find_markers

PIECES = st.sampled_from(
    [*"{}`\"'\\|: \n$=<>~那", "{{", "}}", "```", "ask:", "the thing ", "that ", "{% raw %}", "a.b"]
)


def queries(text):
    return [marker.query for marker in find_markers(text)]


@pytest.mark.parametrize("has_markers", [True, False])
def test_the_development_set_stays_right(has_markers):
    rows = [row for row in marker_parser.load("dev") if bool(row["markers"]) == has_markers]
    missed = [row["text"] for row in rows if not marker_parser.is_exact(row, marker_parser.ours)]
    assert len(missed) <= 0.02 * len(rows), missed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("why is {{ user.name }} blank?", []),
        ("{{#each rows}} style={{ gap: 4 }}", []),
        ("${{ secrets.TOKEN }} {{the thing that reruns jobs}}", ["the thing that reruns jobs"]),
        ("{{fuzzy finder}}", []),
        ("{{ASK: fuzzy\r\n finder}}", ["fuzzy finder"]),
        ("装｛｛那个压缩图片的工具｝｝", ["那个压缩图片的工具"]),
        ("{{ask: vpn}} or {{ask: VPN}}", ["vpn"]),
        ("{{}} {{ask: \u200b}} {{search: 10.0.0.1:80}} {{ask: https://example.com}}", []),
        ("{{ask: " + "x" * (MAX_QUERY_CHARS + 1) + "}}", []),
        ("it`s {{ask: vpn}}, isn`t it", ["vpn"]),
    ],
)
def test_what_counts_as_a_marker(text, expected):
    assert queries(text) == expected


@pytest.mark.parametrize(
    ("template", "is_marker"),
    [
        ("```py\nx = load()\nnow wrap it in {{the retry thing}} please", True),
        ("```\nfoo()\n加上{{那个重试的库}}", True),
        ("```yaml\na: 1\nname: {{the thing that we pick}}", False),
        ("```\nset up {{the retry thing}}", False),
        ("type ``` to open one, then add {{the retry thing}}", True),
        ("{{ user.name }} is fine, now add {{python retry library}}", True),
        ("store it in {{sqlite for analytics}}", True),
        ("install {{mac package manager}}", True),
        ("render it with {{fast markdown parser}}", True),
        ("{{squash all rows}} is deprecated", False),
        ('<a href="{{link to the thing}}">', False),
        ('{"greeting": "{{the greeting for the user}}"}', False),
        ("title={{A study of the things that matter}}", False),
        ("signed by {{full legal name of the tenant}}", False),
        ("{{ticket number}} was closed by {{agent who closed it}}", False),
    ],
)
def test_the_words_around_the_braces_count(template, is_marker):
    assert bool(queries(template)) == is_marker


def test_a_marker_carries_its_own_sentence():
    (marker,) = find_markers("Morning. On the staging server set up {{ask: vpn}} today. Thanks.")
    assert marker.sentence == "On the staging server set up ___ today"


@given(st.lists(PIECES, max_size=60).map("".join) | st.text())
def test_any_text_gives_short_one_line_queries(text):
    for query in queries(text):
        assert 0 < len(query) <= MAX_QUERY_CHARS
        assert "\n" not in query


def calls_made(text):
    count = 0

    def tally(*_):
        nonlocal count
        count += 1

    sys.setprofile(tally)
    try:
        find_markers(text)
    finally:
        sys.setprofile(None)
    return count


@given(st.lists(PIECES, min_size=1, max_size=12).map("".join))
def test_work_grows_linearly(unit):
    """Counts calls. benchmarks/marker_speed.py times the patterns, which this cannot see into."""
    unit += "{{the thing}}"
    assert calls_made(unit * 80) <= 5 * calls_made(unit * 20) + 200


@pytest.mark.parametrize("unit", ["{{", "{{a", "`", "{{{a}", "\\a", "{% raw %}", "<pre>", " "])
def test_a_huge_hostile_message_ends(unit):
    """A quadratic pattern would need many minutes for this."""
    assert queries("{{ask: vpn}}\n" + unit * (200_000 // len(unit))) == ["vpn"]


def test_markers_at_both_ends_of_a_huge_template_are_found():
    first, last = "the thing that reruns failed jobs", "the nginx thing for websockets"
    message = "use {{" + first + "}}\n" + "{{ row.name }}\n" * 900 + "and {{" + last + "}}"
    assert [marker.query for marker in find_markers(message)] == [first, last]
