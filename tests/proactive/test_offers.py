import json
import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from hermes_attune.actions import slash
from hermes_attune.core.alert import Alert
from hermes_attune.core.speaker import LOCAL_SPEAKER
from hermes_attune.core.turn import Turn
from hermes_attune.engine.prepare import Engine
from hermes_attune.proactive.replies import outcome_of
from hermes_attune.services.profile import Profile
from hermes_attune.store import Store

MINUTE, HOUR = 60, 3600
AFTERNOON = datetime(2027, 3, 1, 14, tzinfo=UTC).timestamp()
DISK = Alert("disk:/", "Disk / is 97% full", "disk")
FOCUSED = {"deep_work": {"patterns": ["heads down"], "nudge": "Be terse."}}


def red_build(number=1):
    return Alert(f"run {number}", "CI failed on main", "ci", subject="/repo")


def failure(line=1, error="ImportError: cannot import name 'load' from 'config'"):
    return json.dumps({"output": f'File "a.py", line {line}\n{error}', "exit_code": 1})


class Desk:
    """Every turn starts a new engine, as a restart would."""

    def __init__(self, home):
        self.home, self.now, self.history = home, AFTERNOON, []
        self.conditions, self.warmed, self.note = [], [], ""

    def profile(self):
        store = Store(self.home / "attune" / "attune.db", lambda: self.now)
        plain = Profile.at(self.home)
        return replace(plain, store=store, host=replace(plain.host, timezone=lambda: "UTC"))

    def say(self, text, *results, after=MINUTE, command="make", **turn):
        """Returns the kinds that were offered. `results` follow the message."""
        self.now += after
        engine = Engine(self.profile())
        engine.sources.conditions = lambda moment: self.conditions
        engine.sources.warm = lambda moment, topics: self.warmed.extend(topics)
        turn = Turn(text, history=list(self.history), now=self.now, **{"cwd": "/repo/src"} | turn)
        briefing = engine.start(turn).briefing
        assert "proactive" not in briefing.dropped, briefing.dropped
        (details,) = engine.profile.store.read("SELECT details FROM turns ORDER BY id DESC")[0]
        engine.close()
        call = {"function": {"name": "terminal", "arguments": json.dumps({"command": command})}}
        self.history.append({"role": "user", "content": text})
        for result in results:
            self.history.append({"role": "assistant", "content": None, "tool_calls": [call]})
            self.history.append({"role": "tool", "content": result})
        self.history.append({"role": "assistant", "content": "Done."})
        self.note = briefing.note
        assert not re.search(r"\b(rest|sleep|break|tired)\b", self.note)
        return [name[6:] for name in json.loads(details)["items"] if name.startswith("offer:")]


@pytest.fixture
def desk(home, configure):
    configure(proactive=True, signals={"custom": FOCUSED})
    return Desk(home)


def test_nothing_is_offered_or_fetched_until_it_is_enabled(desk, configure):
    configure()
    desk.conditions = [red_build()]
    assert desk.say("I pushed the fix") == []
    assert desk.warmed == []


def test_one_error_that_outlasts_several_requests_gets_one_offer(desk):
    offers = [desk.say(f"try option {n}", failure(n)) for n in range(8)]
    assert offers == [[]] * 4 + [["stuck"]] + [[]] * 3
    assert desk.say("try once more", failure(), after=50 * MINUTE) == []


def test_an_error_that_the_user_keeps_pasting_counts(desk):
    remarks = ("I get", "now", "and again", "same:")
    offers = [desk.say(f"{remark} TypeError: x.map is not a function") for remark in remarks]
    assert offers == [[], [], [], ["stuck"]]


@pytest.mark.parametrize(
    "result",
    [
        lambda n: failure(error=f"KeyError: no such thing as {'abcdefgh'[n]}"),
        lambda n: json.dumps(
            {"output": "ERROR the same logged line", "exit_code": 0, "error": None}
        ),
    ],
    ids=["progress through different errors", "reading a log"],
)
def test_other_errors_are_not_being_stuck(desk, result):
    assert not any(desk.say(f"do step {n}", result(n)) for n in range(8))


def test_a_meeting_gets_a_checkpoint_only_when_it_is_near_and_the_job_is_long(desk):
    desk.conditions = [Alert("sync", "Sync at 14:10", "meeting", due=AFTERNOON + 10 * MINUTE)]
    assert desk.say("rename the module", *["{}"] * 8) == []
    assert desk.say("go on") == ["meeting"]
    assert "checkpoint" in desk.note and "Sync at 14:10" in desk.note
    desk.conditions = [Alert("later", "Retro", "meeting", due=desk.now + 80 * MINUTE)]
    assert desk.say("go on again", after=55 * MINUTE) == []


def test_a_full_disk_is_offered_only_while_a_build_fails(desk):
    desk.conditions = [DISK]
    assert desk.say("build it", failure()) == []
    assert desk.say("build it once more") == ["disk"]


def test_ci_and_reviews_wait_for_the_end_of_a_task_and_come_one_at_a_time(desk):
    desk.say("rename the module")
    elsewhere = replace(red_build(2), subject="/other")
    desk.conditions = [Alert("pr 4", "Review requested", "review"), elsewhere, red_build()]
    assert desk.say("now the tests too") == []
    assert desk.say("thanks, looks good") == ["ci"]
    assert desk.say("perfect") == []
    assert desk.say("thanks, what next", after=20 * MINUTE) == ["review"]
    assert desk.say("good morning", after=48 * HOUR) == []


def test_nothing_is_offered_during_deep_work_or_for_a_while_after(desk):
    desk.conditions = [red_build()]
    assert desk.say("heads down today, rename the module") == []
    assert desk.say("thanks", after=20 * MINUTE) == []
    assert desk.say("thanks, all done", after=30 * MINUTE) == ["ci"]


@pytest.mark.parametrize(
    ("reply", "hours"), [("yes please", 1), ("add a test", 2), ("no thanks", 4)]
)
def test_an_ignored_or_declined_offer_lengthens_its_kinds_cooldown(desk, reply, hours):
    desk.conditions = [red_build(1)]
    assert desk.say("hello") == ["ci"]
    desk.conditions = [red_build(2)]
    desk.say(reply)
    assert desk.say("thanks", after=hours * HOUR - 2 * MINUTE) == []
    assert desk.say("thanks, all done", after=2 * MINUTE) == ["ci"]


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("Not now.", "declined"),
        ("ok no, leave it", "declined"),
        ("please stop suggesting that", "declined"),
        ("不用了", "declined"),
        ("sí, hazlo", "accepted"),
        ("OK", "accepted"),
        ("thanks, yes please", "accepted"),
        ("no problem, go ahead", "accepted"),
        ("好的，看一下", "accepted"),
        ("好像还是不行", "ignored"),
        ("no module named foo", "ignored"),
        ("ok now rename the file", "ignored"),
    ],
)
def test_replies_to_an_offer(reply, outcome):
    assert outcome_of(reply) == outcome


@pytest.mark.parametrize("request_for_quiet", ["mute", "snooze 2h"])
def test_a_mute_or_a_snooze_survives_restarts(desk, request_for_quiet):
    slash.answer(desk.profile(), LOCAL_SPEAKER, request_for_quiet)
    desk.conditions = [red_build()]
    assert desk.say("hello") == []


def test_a_shared_conversation_gets_no_offers(desk):
    group = {"platform": "telegram", "sender_id": "1", "chat_id": "9", "shared": True}
    assert not any(desk.say(f"try option {n}", failure(), **group) for n in range(6))


def test_likely_fetches_are_warmed(desk):
    desk.say("ship it", "{}", command="git add -A && git push origin main")
    assert desk.warmed == []
    desk.say("next, the docs")
    assert desk.warmed == ["review"]
    desk.say("hello", after=18 * HOUR)
    assert desk.warmed == ["review", "schedule"]
    desk.say("how has my focus trended compared to last week?", after=6 * HOUR)
    assert desk.warmed[2:] == ["trends"]
