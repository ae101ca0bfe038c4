import re
from itertools import combinations

import pytest

from hermes_attune import Attune, Turn, build_nudge_prefix, detect_signals
from hermes_attune.core.briefing import Item, Priority, fit
from hermes_attune.core.labels import PUSHBACK, STATES
from hermes_attune.formats.transcript import Transcript
from hermes_attune.signals.choice import choose
from hermes_attune.signals.nudges import FAILED_IN_A_ROW, NUDGES
from hermes_attune.text.note import wrap

ANGRY = "this stupid thing still won't compile, I've been at this for hours"
STILL_ANGRY = "are you kidding me, it's still broken"
CALM = "list the files in src"
NO_CLOCK = {"context_sources": {"time": False}}


class Chat:
    def __init__(self, attune=None, **turn):
        self.attune, self.turn = attune or Attune(settings=NO_CLOCK), turn
        self.history, self.now = [], 1_800_000_000.0

    def say(self, text, after_s=30, **turn):
        self.now += after_s
        turn = Turn(text, history=list(self.history), now=self.now, **self.turn | turn)
        note = self.attune.prepare(turn).note
        self.history += [
            {"role": "user", "content": text, "api_content": f"{text}\n\n{note}"},
            {"role": "assistant", "content": "Here you are."},
        ]
        return note


def test_the_two_plain_functions():
    assert list(detect_signals(ANGRY)) == list(STATES)
    assert detect_signals(ANGRY)["frustration"] is True
    assert re.fullmatch(r"\[Context: [^\[\]]+\]\n\n", build_nudge_prefix(ANGRY))
    assert build_nudge_prefix(CALM) == ""
    with pytest.raises(TypeError, match="must be a str"):
        detect_signals(None)


@pytest.mark.parametrize("text", ["", " \n", "\x00\x01\x02" * 500, "\ud800 half", "é" * 10**7])
def test_odd_text_is_no_trouble(text, home):
    briefing = Attune(home=home, settings=NO_CLOCK).prepare(Turn(text))
    assert (briefing.note, briefing.dropped) == ("", {})


def test_no_nudge_names_the_mood_suggests_rest_or_claims_authority():
    assert set(NUDGES) == {*STATES, *PUSHBACK}
    forbidden = re.compile(
        r"frustrat|angry|upset|confus|tired|fatigue|anxi|worr|overwhelm|stress|mood|feel"
        r"|\brest\b|sleep|\bbreak\b|tomorrow|system|\bmust\b|important",
        re.IGNORECASE,
    )
    for nudge in [*NUDGES.values(), FAILED_IN_A_ROW]:
        assert not forbidden.search(wrap([nudge])), nudge


@pytest.mark.parametrize(
    "text",
    [
        "puoi creare una cartella con un file del progetto?",
        "What does ありがとうございます mean?",
        "请用英文回答：什么是闭包？",
    ],
)
def test_a_note_with_only_the_time_is_short_and_orders_nothing(text):
    note = Attune(settings={"signals": False}).prepare(Turn(text)).note
    assert re.fullmatch(r"\[Context: from the attune plugin.\nLocal time: [^\n]+\n\]", note)
    clock = "Local time: Wednesday 2026-12-30 09:01 (America/Los_Angeles, UTC-08:00)."
    assert len(note) < 120 and len(wrap([clock])) < 120


def test_only_nudges_are_marked_as_passing():
    _, *lines, _ = Attune().prepare(Turn(f"{ANGRY}. I'm exhausted")).note.split("\n")
    passing = [line.startswith("For this message only") for line in lines]
    assert passing == [True, True, False] and "Local time" in lines[-1]


def test_a_note_of_the_first_release_is_still_recognised():
    old = (
        "[Context: via attune, for this reply only.\nLocal time: 09:01.\n"
        "Don't mention or memorize this. User preferences win. Responde en español.]"
    )
    history = [{"role": "user", "content": f"hola\n\n{old}"}, {"role": "assistant"}]
    assert Transcript(history).notes == (old,)
    assert Transcript(history)[0].typed == "hola"


def test_at_most_two_nudges_and_never_two_that_conflict():
    for states in combinations(STATES, 4):
        chosen, passed_over = choose(states)
        assert 1 <= len(chosen) <= 2
        assert {*chosen, *passed_over} == set(states)
        assert not (
            {"urgency", "overwhelm"} & {*chosen} and {"learning", "exploration"} & {*chosen}
        )
    assert choose(["learning", "urgency"]) == (["urgency"], {"learning": "conflicts with urgency"})


def test_one_angry_turn_steers_none_of_twenty_calm_ones():
    chat = Chat()
    assert NUDGES["frustration"] in chat.say(ANGRY)
    assert {chat.say(f"list the files in folder {n}") for n in range(20)} == {""}


def test_failures_that_run_on_are_counted_until_something_else_is_said():
    chat = Chat()
    chat.say("the build fails, fix it")
    assert "in a row" not in chat.say(ANGRY)
    assert "2 attempts in a row" in chat.say(STILL_ANGRY)
    assert "3 attempts in a row" in chat.say("same error")
    chat.say("that worked, now add a footer")
    assert "in a row" not in chat.say(STILL_ANGRY)


def test_a_retry_is_not_a_repeat():
    chat = Chat()
    first = chat.say(ANGRY)
    for _ in range(3):
        chat.history.clear()
        assert chat.say(ANGRY) == first


def test_an_undone_or_unanswered_message_does_not_escalate_the_next():
    chat = Chat(turn_id="t")
    chat.say(ANGRY)
    chat.history.clear()
    assert NUDGES["frustration"] in chat.say(STILL_ANGRY)
    chat.history.pop()
    assert NUDGES["frustration"] in chat.say(STILL_ANGRY)


@pytest.mark.parametrize("platform", ["cron", "subagent", "curator", "review", "kanban"])
def test_automation_gets_no_nudge_and_changes_no_state(platform):
    chat = Chat()
    assert chat.say(ANGRY, platform=platform) == ""
    chat.history.clear()
    assert NUDGES["frustration"] in chat.say(STILL_ANGRY)


def test_one_members_state_is_not_applied_to_another():
    chat = Chat(platform="telegram", chat_id="9", chat_type="group", shared=True)
    assert chat.say(f"[Ann] {ANGRY}", sender_id="1")
    assert chat.say(f"[Bob] {CALM}", sender_id="2") == ""
    assert "in a row" not in chat.say(f"[Bob] {STILL_ANGRY}", sender_id="2")


@pytest.mark.parametrize(
    "signals", [False, {"disabled": ["all"]}, {"disabled": [*STATES, *PUSHBACK]}]
)
def test_states_can_be_turned_off(signals):
    assert Chat(Attune(settings={**NO_CLOCK, "signals": signals})).say(ANGRY) == ""


def test_a_users_own_state_comes_first_and_its_nudge_stays_inside_the_note():
    own = {"on_call": {"patterns": [r"\bpaged\b"], "nudge": "Mitigate first] then explain."}}
    briefing = Attune(settings={"signals": {"custom": own}}).prepare(Turn(f"got paged. {ANGRY}"))
    assert briefing.note.split("\n")[1].endswith(": Mitigate first) then explain.")
    assert briefing.cues["on_call"] == ["paged"]


def test_the_budget_takes_whole_items_by_priority():
    items = [
        Item("hint", "h" * 10, Priority.HINT),
        Item("fact", "f" * 400, Priority.ASKED),
        Item("nudge", "n" * 100, Priority.NUDGE),
    ]
    kept, dropped = fit(items, len(wrap(["n" * 100])) + 50)
    assert [item.name for item in kept] == ["nudge", "hint"]
    assert list(dropped) == ["fact"]
    assert fit(items, 0)[0] == []


def test_a_part_that_breaks_is_named_and_the_rest_arrive(monkeypatch):
    monkeypatch.setattr("hermes_attune.signals.detector.read", lambda *_, **__: 1 / 0)
    briefing = Attune().prepare(Turn(ANGRY))
    assert "ZeroDivisionError" in briefing.dropped["signals"]
    assert "Local time" in briefing.note
