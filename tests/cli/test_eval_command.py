"""`eval`, and the arithmetic behind it."""

import json

import pytest

from hermes_attune.signals.accuracy import Counts, wilson

ROWS = [
    ("are you kidding me", ["frustration"]),
    ("ugh, still broken, and I'm exhausted", ["frustration", "fatigue"]),
    ("list the files", ["frustration"]),
    ("it finally works!!", []),
    ("rename the branch", []),
]
JSONL = "".join(json.dumps({"text": text, "labels": labels}) + "\n" for text, labels in ROWS)
CSV = "text,labels\n" + "".join(f'"{text}",{";".join(labels)}\n' for text, labels in ROWS)
FORMS = {
    "json lines": JSONL.encode(),
    "json array": json.dumps(
        [{"Text": t, "Label": ", ".join(s)} for t, s in ROWS], indent=1
    ).encode(),
    "csv": CSV.encode(),
    "fenced csv": f"```csv\n{CSV}```\n".encode(),
    "commented json": f"# exported today\n{JSONL}".encode(),
    "excel": ("sep=,\n" + CSV.replace("text,labels", "Text, LABELS") + ",\n")
    .replace("\n", "\r\n")
    .encode("utf-16"),
    "titled": f"My labels\n\n{CSV}".encode("utf-8-sig"),
    "tsv": ("labels\ttext\n" + "".join(f"{s or 'none'}\t{t}\n" for t, s in ROWS)).encode(),
}


@pytest.fixture
def evaluate(command, tmp_path):
    def run(content, *flags):
        path = tmp_path / "labelled"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return command("eval", path, *flags)

    return run


def row_of(state, output):
    return next(line.split()[1:5] for line in output.splitlines() if line.startswith(state))


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_every_form_of_a_file_scores_the_same(evaluate, content):
    code, output = evaluate(content)
    assert code == 0
    assert row_of("frustration", output) == ["3", "1.00", "0.67", "0.80"]
    assert row_of("celebration", output) == ["0", "0.00", "-", "0.00"]
    assert "Messages: 5. Macro F1: 0.90. Calm messages that fired: 1 of 2 (50.0%)." in output


def test_mistakes_are_listed_by_line(evaluate):
    _, output = evaluate(JSONL, "--mistakes")
    assert output.splitlines()[:2] == [
        "line 3: missed frustration: list the files",
        "line 4: false celebration: it finally works!!",
    ]


def test_history_borderline_and_a_users_own_state(evaluate, configure):
    configure(signals={"custom": {"on_call": {"patterns": ["paged"], "nudge": "Be brief."}}})
    fixed = [{"role": "assistant", "content": "Fixed."}]
    rows = [
        {"text": "on mobile the banner still shows", "labels": "persists", "history": fixed},
        {"text": "are you kidding me", "labels": [], "borderline": ["frustration"]},
        {"text": "got paged", "labels": ["On call"]},
    ]
    _, output = evaluate("\n".join(map(json.dumps, rows)))
    assert row_of("all", output) == ["2", "1.00", "1.00", "1.00"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no messages"),
        ("text,labels,message\n,fatigue,so tired\n ,,hi\n", '"text" is empty in every row'),
        (JSONL + "{oops", "line 6: not JSON"),
        ('{"text": "a"}', 'line 1: needs "labels"'),
        ('{"text": 1, "labels": []}', 'needs a "text" string'),
        ('{"text": "a", "labels": [1]}', "labels must be names"),
        ('{"text": "a", "labels": [], "history": ["b"]}', '"history" must be a list'),
        ("text,labels\nhi,frustraton\n", 'line 2: there is no state "frustraton"; did you mean'),
        ("text,labels\nno, not that,fatigue\n", "line 2: more cells than columns"),
        ('text,labels\n"never closed,\n', "not CSV"),
        ("message,mood\nhi,\n", 'must name a "text" and a "labels" column'),
        ("text,labels\ncafé,\n".encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(evaluate, content, message):
    code, output = evaluate(content)
    assert code == 1
    assert message in output


def test_intervals():
    assert wilson(5, 10) == pytest.approx((0.2366, 0.7634), abs=1e-4)
    assert Counts(5, 2, 3).f1_interval == pytest.approx((0.3827, 0.8658), abs=1e-4)


def test_rows_without_text_are_named_and_not_scored(evaluate):
    _, output = evaluate(CSV + ",fatigue\n")
    assert "their text is empty: 1 rows, from line 7 on" in output
    assert "Messages: 5." in output


def test_only_the_families_that_a_file_names_are_scored(evaluate):
    rows = [
        {"text": "I told you to use pnpm", "labels": ["ignored"]},
        {"text": "are you kidding me", "labels": []},
    ]
    _, output = evaluate("\n".join(map(json.dumps, rows)))
    assert row_of("ignored", output) == row_of("all", output) == ["1", "1.00", "1.00", "1.00"]
    assert "frustration" not in output
