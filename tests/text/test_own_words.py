"""What is left of a message once everything pasted into it is gone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_attune.text.own_words import HEAD_CHARS, TAIL_CHARS, own_words

PASTES = {
    "fence": "```python\n# I give up, this is hopeless\nx = 1\n```",
    "long fence": "````\nso tired of this\n````",
    "tildes": "~~~\nurgent urgent\n~~~",
    "triple quotes": '"""\nI am terrified of the exam.\n"""',
    "quotation": "> this is hopeless\n> and I hate it",
    "python": 'Traceback (most recent call last):\n  File "a.py", line 3, in <module>\n'
    "    panic()\nValueError: too many values to unpack",
    "node": "TypeError: x is not a function\n    at run (/app/index.js:10:5)",
    "java": 'Exception in thread "main" java.lang.IllegalStateException: exhausted\n'
    "\tat com.shop.Pool.take(Pool.java:41)",
    "rust": "error[E0308]: mismatched types\n --> src/main.rs:4:5\n  |\n4 |     hurry\n  |",
    "go": "panic: deadline exceeded\ngoroutine 1 [running]:\nmain.main()",
    "shell": "ann@box:~/app$ make\nNothing works here, giving up\nmake: *** [all] Error 2",
    "powershell": "PS C:\\app> npm test\nStill failing after 3 retries",
    "log": "2025-03-01 10:00:01 WARN still waiting\n2025-03-01 10:00:09 ERROR urgent: giving up",
    "syslog": "Mar  1 10:00:01 box kernel: too many open files",
    "coloured log": "\x1b[31mERROR:\x1b[0m pool exhausted",
    "json log": '{"level": "error", "msg": "urgent, keeps failing"}',
    "pytest": "FAILED tests/test_a.py::test_b - still broken\nE   assert 1 == 2",
    "compiler": "src/a.c:10:5: error: confused by earlier errors, bailing out",
    "diff": "diff --git a/a b/a\n@@ -1 +1 @@\n-I hate this\n+finally works!",
    "bare python": "# stupid hack, I hate it\ndef retry():\n    return hurry",
    "bare script": "function go() {\n  // wtf\n  alert('urgent');\n}",
    "table": "| state | note |\n| tired | so confused |",
}


@pytest.mark.parametrize("paste", PASTES.values(), ids=PASTES)
@pytest.mark.parametrize("gap", ["\n", "\n\n", "\r\n"])
def test_the_prose_around_a_paste_is_all_that_is_kept(paste, gap):
    assert own_words(gap.join(["look", paste, "why is that?"])) == "look\nwhy is that?"
    assert own_words(paste) == ""


@pytest.mark.parametrize(
    "text",
    [
        "at 10:30 I have a call",
        "I said: use tabs",
        "you said: it is fixed. it is not",
        "the problem: I am lost",
        "ERROR again, seriously",
        "import the photos from my phone",
        "let me think",
        "two things\n- the header is wrong\n1. so is the footer",
        "# Plan\nship it today",
        "it doesn`t work and I don`t know why",
        "so sleepy~~~ help me finish",
        "what is {{the thing that reruns jobs}}",
        ">.< not again",
        "还是不行\n怎么回事",
    ],
)
def test_prose_that_resembles_a_paste_is_kept(text):
    assert own_words(text) == text


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("TypeError: x is undefined. why does this keep happening", "why does this keep happening"),
        ("error: linker failed ... third time today", "third time today"),
        ("run `hurry --now` for me", "run   for me"),
        ("see https://example.com/urgent-help", "see"),
        ("here\n```\nnever closed, so tired", "here"),
        ("Summarize this review: I am furious. Never again!", "Summarize this review:"),
        ("my sister wrote: I'm so worried", "my sister wrote:"),
        ("My boss said: fix it now. I'm panicking", "My boss said: I'm panicking"),
        ('Ann wrote: "I give up" and now I worry', "Ann wrote: and now I worry"),
        ("he texted: call me\nI'm scared", "he texted:\nI'm scared"),
        ("she said: I'm done. I can't go on.", "she said:"),
        ("she said: hurry. This is urgent!", "she said:"),
        ("translate what he wrote: Go. I am tired.", "translate what he wrote:"),
        ("翻译成英文：我好累", "翻译成英文："),
        ("proofread:\n\nI am exhausted.\n\nI quit.\n\nand be quick", "proofread:\nand be quick"),
        ("file this\n\n---------- Forwarded message ---------\nFrom: a\n\nURGENT!", "file this"),
        ("\0\x01\ufffdPK" * 50, ""),
    ],
)
def test_only_the_typed_part_is_kept(text, kept):
    assert own_words(text) == kept


@pytest.mark.parametrize(
    "paste",
    [
        "2025-03-01 10:00:01 ERROR giving up\n" * 300_000,
        "```\n" + "this is hopeless\n" * 600_000 + "```",
    ],
    ids=["log", "fence"],
)
def test_both_ends_of_ten_megabytes_are_read(paste):
    assert own_words(f"look\n{paste}\nwhy is that?") == "look\nwhy is that?"


fragments = st.sampled_from([*PASTES.values(), "`", "```", ": ", "\n", "\n\n", "    ", "said", "é"])
messages = st.lists(fragments | st.text(max_size=30), max_size=12).map("".join)
prose = st.lists(st.sampled_from(["why", "is", "it", "so", "slow?", "ugh,", "没用"]), min_size=1)


@given(messages, st.sampled_from([1, 200]))
def test_any_text_gives_a_bounded_part_of_itself(message, copies):
    kept = own_words(message * copies)
    assert len(kept) <= HEAD_CHARS + TAIL_CHARS
    remaining = iter(message * copies)
    assert all(character in remaining for character in "".join(kept.split()))


@given(prose, st.text(st.characters(exclude_characters="`", min_codepoint=32)), prose)
def test_what_is_fenced_never_matters(before, fenced, after):
    before, after = " ".join(before), " ".join(after)
    assert own_words(f"{before}\n```\n{fenced}\n```\n{after}") == f"{before}\n{after}"


@given(prose, st.lists(st.sampled_from(list(PASTES.values())), max_size=5))
def test_pastes_in_any_order_leave_the_prose(words, pastes):
    assert own_words("\n\n".join([*pastes, " ".join(words)])) == " ".join(words)
