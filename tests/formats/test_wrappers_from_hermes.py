"""Hermes itself builds each string here, so a change in its wording shows."""

import pytest
from agent.context_compressor import SUMMARY_PREFIX
from agent.context_references import preprocess_context_references
from gateway.message_timestamps import render_user_content_with_timestamp
from hermes_cli.goals import CONTINUATION_PROMPT_TEMPLATE
from tools.todo_tool import TodoStore

from hermes_attune.formats.messages import is_summary
from hermes_attune.formats.wrappers import unwrap

pytestmark = pytest.mark.both_hermes
OTHERS_WORDS = "I give up, this is hopeless"
TYPED = "what does it say?"


@pytest.mark.parametrize(
    "event",
    [
        {"reply_to_message_id": "1", "reply_to_text": OTHERS_WORDS},
        {"reply_to_message_id": "1", "reply_to_text": 'a "]" b', "reply_to_is_own_message": True},
        {"channel_context": f"[Recent channel messages]\n[Bob] {OTHERS_WORDS}"},
        {
            "media_urls": ["notes.pdf"],
            "media_types": ["application/pdf"],
            "message_type": "document",
        },
        {"media_urls": ["clip.mp4"], "media_types": ["video/mp4"], "message_type": "video"},
    ],
    ids=["reply", "reply to its own", "backfill", "document", "video"],
)
@pytest.mark.parametrize("shared", [False, True], ids=["direct", "shared thread"])
def test_what_the_gateway_puts_in_front_is_removed(hermes, event, shared):
    where = {"chat_type": "group", "thread_id": "7"} if shared else {}
    hermes.chat(TYPED, event=event, **where)
    assert not hermes.last_message.startswith(TYPED)
    assert unwrap(hermes.last_message, shared=shared) == TYPED


def test_a_timestamp_is_removed():
    stamped = render_user_content_with_timestamp(TYPED, 1_800_000_000)
    assert stamped != TYPED == unwrap(stamped)


def test_an_attached_file_is_removed(tmp_path):
    (tmp_path / "notes.txt").write_text(OTHERS_WORDS)
    sent = preprocess_context_references(
        f"{TYPED} @file:notes.txt", cwd=tmp_path, context_length=100_000
    ).message
    assert OTHERS_WORDS in sent
    assert unwrap(sent).removesuffix(" @file:notes.txt") == TYPED


def test_turns_that_hermes_writes_have_no_typed_text():
    from tools import process_registry

    ended = {"type": "completion", "session_id": "4", "exit_code": 1, "output": OTHERS_WORDS}
    todos = TodoStore()
    todos.write([{"id": "1", "content": OTHERS_WORDS, "status": "pending"}])
    written = [
        process_registry.format_process_notification(ended),
        CONTINUATION_PROMPT_TEMPLATE.format(goal=OTHERS_WORDS),
        todos.format_for_injection(),
        f"{SUMMARY_PREFIX}\n{OTHERS_WORDS}",
    ]
    assert [unwrap(text) for text in written] == [None] * 4
    assert is_summary(written[-1])
