import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_attune.formats.notes import NOTE
from hermes_attune.formats.transcript import Transcript
from hermes_attune.formats.wrappers import unwrap
from hermes_attune.text.ends import HEAD_CHARS, TAIL_CHARS
from hermes_attune.text.note import wrap
from hermes_attune.text.safe import quote_safe, without_secrets

AWKWARD = st.text(
    st.one_of(st.characters(), st.sampled_from("[]{}<>@\n\x1b\u202e\u200b\ud800［］")), max_size=300
)


@pytest.mark.parametrize(
    ("message", "typed"),
    [
        ('[Replying to: "this is hopeless"]\n\nthanks', "thanks"),
        ('[Replying to: "he said "]" ugh"]\n\nthanks', "thanks"),
        ("[Recent channel messages]\n[Bob] I give up\n\n[New message]\nhello", "hello"),
        ("[The user sent an image~ Here's what I can see:\nan angry face]\n\nlook", "look"),
        ("[Bob|2]\nhello", "hello"),
        ('"this still does not work"', "this still does not work"),
        ("fix it\n\n--- Attached Context ---\n\nI am so confused", "fix it"),
        ("[WIP] rename the module", "[WIP] rename the module"),
        ("hello\n\n" + wrap(["Be brief."]), "hello"),
    ],
)
def test_only_what_the_person_typed_or_said_is_left(message, typed):
    assert unwrap(message) == typed


def test_sender_prefixes_go_in_a_shared_conversation_even_after_a_retry():
    assert unwrap("[Ann] [Bob] hello", shared=True) == "hello"


@pytest.mark.parametrize(
    "message",
    [
        "[IMPORTANT: Background process 4 failed, urgent]",
        "[ASYNC DELEGATION COMPLETE] it keeps failing",
        "[Continuing toward your standing goal]\nGoal: hurry",
        "[System note: the gateway restarted]",
        "[Session was just handed off from the CLI]",
    ],
)
def test_a_turn_that_the_host_wrote_has_no_typed_text(message):
    assert unwrap(message) is None


def test_a_skill_message_built_by_hermes_yields_only_the_instruction(home):
    from agent.skill_commands import _build_skill_message

    skill = {"name": "deploy", "content": "URGENT: use {{the template thing}} now"}
    activation = '[IMPORTANT: The user has invoked the "deploy" skill, follow it.]'
    assert unwrap(_build_skill_message(skill, home, activation, "ship it")) == "ship it"
    assert unwrap(_build_skill_message(skill, home, activation, "")) == ""


def test_only_the_head_and_tail_of_a_long_message_are_read():
    typed = unwrap("first " + "x" * 5_000_000 + " middle " + "y" * 5_000_000 + " last")
    assert typed.startswith("first") and typed.endswith("last")
    assert "middle" not in typed
    assert len(typed) < HEAD_CHARS + TAIL_CHARS + 10


@given(AWKWARD, st.booleans())
def test_unwrapping_never_raises_and_gives_encodable_text(text, shared):
    typed = unwrap(text, shared=shared) or ""
    assert len(typed.encode("utf-8").decode("utf-8")) <= len(text) + 2


@given(AWKWARD, st.integers(1, 120))
def test_quoted_text_is_one_short_visible_line_that_stays_inside_its_note(text, limit):
    quoted = quote_safe(text + " @everyone {{x}}", limit)
    assert len(quoted) <= limit
    assert quoted.isprintable()
    assert "@everyone" not in quoted
    assert not set(quoted) & set("[]{}<>")
    note = wrap([quoted])
    assert NOTE.findall(f"hi\n\n{note}\n\n[other]") == [note]


def test_addresses_and_tokens_are_masked():
    masked = without_secrets(
        "GET https://me:pw@cal.example/private-abc/basic.ics Bearer " + "t" * 20
    )
    assert masked == "GET https://cal.example/… Bearer …"


def test_a_note_on_an_unanswered_message_does_not_count_as_sent():
    first, second = wrap(["one"]), wrap(["two"])
    history = [
        {"role": "user", "content": "a", "api_content": f"a\n\n{first}"},
        {"role": "assistant", "content": "ok"},
        {"role": "user", "content": "b", "api_content": f"b\n\n{second}"},
    ]
    assert list(Transcript(history).notes) == [first]
