"""A message that asks for something of ours gets the command in its note."""

import pytest

from hermes_attune import Attune, Turn

ON = {"enabled": True, "brief": "07:30"}
GUEST = {"platform": "telegram", "sender_id": "2", "chat_id": "2", "chat_type": "dm"}


@pytest.fixture
def note(home, configure):
    def of(text, proactive, **turn):
        configure(proactive=proactive)
        attune = Attune(home=home)
        try:
            return attune.prepare(Turn(text, **turn)).note
        finally:
            attune.close()

    return of


@pytest.mark.parametrize(
    ("text", "proactive", "command"),
    [
        ("stop sending me those alerts", ON, "alerts off"),
        ("stop reminder attune alerts", ON, "alerts off"),
        ("Deja de mandarme avisos, por favor", ON, "alerts off"),
        ("bitte keine Benachrichtigungen mehr für meine Termine", ON, "alerts off"),
        ("хватит присылать мне уведомления", ON, "alerts off"),
        ("别再给我发提醒了", ON, "alerts off"),
        ("その通知はもうやめて", ON, "alerts off"),
        ("can the morning brief come later?", ON, "brief HH:MM"),
        ("отключи утреннюю сводку", ON, "brief off"),
        ("send me my schedule every morning", False, "brief HH:MM"),
        ("me avisa antes das reuniões", False, "alerts on"),
        ("how do I connect my Google calendar?", False, "calendar URL"),
        ("you have my time zone wrong", False, "timezone TOWN"),
    ],
)
def test_a_request_for_something_of_ours_names_the_command(note, text, proactive, command):
    assert f"`/attune {command}`" in note(text, proactive)


@pytest.mark.parametrize(
    ("text", "proactive", "turn"),
    [
        ("stop sending me those alerts", False, {}),
        ("stop sending me those alerts", ON, GUEST),
        ("disable the disk alert in prometheus.yml", ON, {}),
        ("what were those alerts about?", ON, {}),
        ("I run every morning", False, {}),
        ("what is on my calendar?", False, {}),
    ],
)
def test_other_messages_get_none(note, text, proactive, turn):
    assert "/attune" not in note(text, proactive, **turn)


def test_a_conversation_is_told_once(note):
    first = note("stop those alerts", ON)
    sent = {"role": "user", "content": "stop those alerts", "api_content": f"stop\n\n{first}"}
    history = [sent, {"role": "assistant", "content": "Send the command."}]
    assert "/attune" in first and "/attune" not in note("stop those alerts!", ON, history=history)
