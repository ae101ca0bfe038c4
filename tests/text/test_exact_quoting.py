import random
import re

import pytest

from hermes_attune.formats.notes import NOTE, last_note_in, without_notes
from hermes_attune.text.note import wrap
from hermes_attune.text.safe import exact, exact_in_quotes, for_chat

NAMES = [
    "app/[id]/page.tsx",
    "app/[[...slug]]/page.tsx",
    "@types/node",
    "std::vector<T>",
    "dict[str, list[tuple[int, int]]]",
    "{{cookiecutter.name}}/setup.py",
    r"C:\users\two  spaces.txt",
    "add [skip ci] to commits",
]


@pytest.mark.parametrize("name", NAMES)
def test_a_name_is_unchanged_and_its_note_is_still_found(name):
    note = wrap([exact_in_quotes(name)])
    assert f'"{name}"' in note
    assert last_note_in(f"hi [a]\n\n{note}\n\n[other]") == note


def test_any_text_can_be_read_back_and_leaves_the_note_whole():
    pieces = ["[", "]", "[Context: attune", "x", "\\", "u005d", "</", "@here", ": ", "MEDIA:", '"']
    rng = random.Random(0)
    for _ in range(3_000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 12))).strip()
        safe = exact(text)
        assert re.sub(r"\\u([0-9a-f]{4})", lambda m: chr(int(m[1], 16)), safe) == text
        assert not re.search(r"\[Context: |</|@here\b|MEDIA:", safe)
        note = wrap([safe, exact(text, 7)])
        assert NOTE.findall(f"[{note}]") == [note]


def test_an_unclosed_note_does_not_swallow_the_words_after_it():
    pasted = "[Context: via attune, cut off. What is this?"
    assert without_notes(f"{pasted} {wrap(['a[0]'])} ]") == f"{pasted}  ]"


def test_quotation_marks_inside_stay_and_close_nothing():
    assert exact_in_quotes('say "hi"\nnow') == '“say "hi" now”'
    assert exact_in_quotes('"”') == '“"\\u201d”'


@pytest.mark.parametrize(
    ("name", "shown"),
    [("flexbox", "flexbox"), ("@types/node", "`@types/node`"), ("` @bob", "`\\u0060 @bob`")],
)
def test_a_chat_gets_a_mention_only_as_code(name, shown):
    assert for_chat(exact(name)) == shown
