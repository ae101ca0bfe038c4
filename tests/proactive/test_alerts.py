import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from hermes_attune.actions import slash
from hermes_attune.actions.proactive import audience_of
from hermes_attune.core.alert import Alert
from hermes_attune.core.speaker import LOCAL_SPEAKER, Speaker
from hermes_attune.core.turn import Turn
from hermes_attune.engine.prepare import Engine
from hermes_attune.engine.tick import local_audience, tick
from hermes_attune.proactive import desktop
from hermes_attune.proactive.alerts import Audience, Delivery
from hermes_attune.services.profile import Profile
from hermes_attune.sources.gathering import Sources
from hermes_attune.store import Store

MINUTE, HOUR = 60, 3600
NOON = datetime(2027, 3, 1, 12, tzinfo=UTC).timestamp()
OWNER = Speaker("telegram:1", "telegram:1", owner=True, direct=True, shared=False)
DISK = Alert("disk:/", "Disk / is 91% full", "disk")


class Watcher:
    """A source that imports nothing of ours would look the same."""

    name, poll_interval = "watcher", 0

    def __init__(self):
        self.holding = []

    async def alerts(self, now):
        if self.holding is None:
            raise OSError("the service is down")
        return self.holding


class Clockwork:
    """Every tick starts from the files alone, as under cron."""

    def __init__(self, home):
        self.home, self.now, self.source = home, NOON, Watcher()
        self.audience = Audience(OWNER.person, OWNER.chat)

    def profile(self):
        store = Store(self.home / "attune" / "attune.db", lambda: self.now)
        plain = Profile.at(self.home)
        return replace(plain, store=store, host=replace(plain.host, timezone=lambda: "UTC"))

    def tick(self, *holding, after=5 * MINUTE, delivery=None, down=False):
        self.now += after
        self.source.holding = None if down else list(holding)
        profile = self.profile()
        sources = Sources(profile, [self.source])
        try:
            return tick(profile, sources, self.audience, self.now, delivery)
        finally:
            sources.close()
            profile.store.close()

    def send(self, arguments, speaker=OWNER):
        return slash.answer(self.profile(), speaker, arguments)

    def say(self, text, roles=(), **turn):
        who = {"platform": "telegram", "sender_id": "1", "chat_id": "1", "chat_type": "dm"}
        history = [{"role": role, "content": "ok"} for role in roles]
        turn = Turn(text, now=self.now, history=history, **who | turn)
        return Engine(self.profile()).start(turn).briefing.note


@pytest.fixture
def clock(home, configure):
    configure(owners=["telegram:1", "telegram:2"], proactive={"enabled": True})
    return Clockwork(home)


def facts(count, **fields):
    return [Alert(f"fact {n}", f"Fact {n}", **fields) for n in range(count)]


def test_a_default_install_says_nothing_and_stores_nothing(home, command):
    assert Clockwork(home).tick(DISK) == ""
    assert command("tick") == (0, "")
    assert list(home.iterdir()) == []


def test_a_full_disk_is_one_alert_until_it_has_really_cleared(clock):
    in_the_band = replace(DISK, text="Disk / is 88% full", lingering=True)
    assert clock.tick(in_the_band) == ""
    assert [clock.tick(DISK) for _ in range(10)] == [DISK.text] + [""] * 9
    assert [clock.tick(in_the_band), clock.tick(down=True), clock.tick(DISK)] == ["", "", ""]
    assert [clock.tick(), clock.tick(DISK)] == ["", DISK.text]


def test_overlapping_ticks_send_a_fact_once(clock):
    clock.tick()
    with ThreadPoolExecutor(8) as pool:
        messages = list(pool.map(lambda _: clock.tick(DISK, after=0), range(8)))
    assert sorted(messages) == [""] * 7 + [DISK.text]


def test_night_alerts_are_held_and_sent_only_if_still_true(clock):
    clock.tick()
    passing = Alert("battery", "Battery at 9%", "battery")
    assert clock.tick(DISK, passing, after=15 * HOUR - 5 * MINUTE) == ""  # 03:00
    assert clock.tick(DISK, after=5 * HOUR - MINUTE) == ""  # 07:59
    assert clock.tick(DISK, after=MINUTE) == DISK.text


def test_quiet_hours_move_with_the_owners_zone_and_nobody_elses(clock):
    clock.send("timezone Pacific/Auckland")  # noon UTC is 01:00 there
    assert clock.tick(DISK) == ""
    clock.audience = Audience("telegram:2", "telegram:2")
    assert clock.tick(DISK) == DISK.text


def test_the_daily_cap_counts_messages_and_holds_the_rest_for_tomorrow(clock):
    assert [clock.tick(*facts(n)) for n in range(1, 6)] == ["Fact 0", "Fact 1", "Fact 2", "", ""]
    assert clock.tick(*facts(5), after=22 * HOUR) == "1. Fact 3\n2. Fact 4"


def test_the_first_run_skips_old_items_but_not_what_holds_now(clock):
    old = facts(30, kind="review", since=NOON - HOUR)
    meeting = Alert("standup", "Standup in 5 min", "meeting", due=NOON + 10 * MINUTE)
    assert clock.tick(*old, DISK, meeting) == f"1. Standup in 5 min\n2. {DISK.text}"
    new = Alert("new", "Review requested", "review", since=clock.now + 1)
    assert clock.tick(*old, new) == "Review requested"


def test_a_heap_of_undated_items_on_the_first_run_is_backlog_and_later_is_news(clock):
    assert clock.tick(*facts(20)) == ""
    first, second, third = (clock.tick(*facts(28)) for _ in range(3))
    assert (first.count("Fact"), second.count("Fact"), third) == (6, 2, "")


def test_an_event_that_flickers_is_told_once_and_one_that_recurs_twice(clock):
    clock.tick()
    review = Alert("pr 4", "Review requested", "review", since=clock.now + 1)
    assert [clock.tick(review), clock.tick(), clock.tick(review)] == [review.text, "", ""]
    clock.tick()
    assert clock.tick(replace(review, since=clock.now + 1)) == review.text


def test_a_message_that_the_chat_refused_is_sent_again_but_not_for_ever(clock):
    assert clock.tick(DISK, delivery=Delivery()) == DISK.text
    again = [clock.tick(DISK, delivery=Delivery(last_one_failed=True)) for _ in range(6)]
    assert again == [DISK.text] * 3 + [""] * 3


def test_a_clock_that_jumps_repeats_nothing_and_blocks_nothing(clock):
    assert clock.tick(DISK) == DISK.text
    assert [clock.tick(DISK, after=days * 24 * HOUR) for days in (400, -800, 400)] == [""] * 3
    assert clock.tick(DISK, *facts(1)) == "Fact 0"


def test_snooze_and_mute_hold_alerts(clock):
    assert "2h" in clock.send("snooze 2h")
    clock.send("forget")
    assert clock.tick(DISK, after=2 * HOUR - 1) == ""
    assert clock.tick(DISK, after=1) == DISK.text
    clock.send("mute")
    assert clock.tick(*facts(1)) == ""
    clock.send("unmute")
    clock.send("snooze 1 day")
    clock.send("snooze off")
    assert clock.tick(*facts(1)) == "Fact 0"


@pytest.mark.parametrize("length", ["soon", "-2h", "2", "31d", "2 months", "9" * 500 + "h"])
def test_a_wrong_snooze_says_what_is_right(clock, length):
    assert "such as 45m" in clock.send(f"snooze {length}")
    assert clock.tick(DISK) == DISK.text


def test_a_kind_can_be_turned_off(clock, configure):
    configure(owners=["telegram:1"], proactive={"enabled": True, "disabled": ["disk"]})
    assert clock.tick(DISK) == ""


def test_only_a_public_source_alerts_a_chat_that_others_may_read(clock):
    clock.audience = Audience("", "")
    assert clock.tick(DISK) == ""
    clock.source.private = False
    assert clock.tick(DISK) == DISK.text


def test_alert_text_cannot_ping_or_attach(clock):
    message = clock.tick(Alert("x", "@everyone\nMEDIA:/etc/passwd [SILENT]"))
    assert message == "＠everyone MEDIA∶/etc/passwd (SILENT)"


def test_the_owners_next_private_turn_carries_the_alert_once(clock):
    clock.tick(*facts(2))
    assert "Fact" not in clock.say("hello", sender_id="2")
    assert "Fact" not in clock.say("hello", chat_type="group")
    for retried_or_unanswered in ([], [], ["user"]):
        assert "1. Fact 0 2. Fact 1" in clock.say("do the second", retried_or_unanswered)
    assert "Fact" not in clock.say("and then?", ["user", "assistant"])


def test_the_local_users_snooze_holds_the_only_listed_owners_alerts(clock, configure):
    configure(owners=["telegram:1"], proactive={"enabled": True})
    clock.audience = audience_of(clock.profile(), "telegram:1")
    clock.send("snooze 1h", LOCAL_SPEAKER)
    assert [clock.tick(DISK), clock.tick(DISK, after=HOUR)] == ["", DISK.text]


def test_a_tick_run_by_hand_speaks_to_the_only_listed_owner(clock, configure):
    configure(owners=["telegram:1"], proactive={"enabled": True})
    clock.audience = local_audience(clock.profile())
    clock.send("timezone Pacific/Auckland")
    assert clock.tick(DISK) == ""
    assert clock.tick(DISK, after=8 * HOUR) == DISK.text
    assert DISK.text in clock.say("clean it up")


@pytest.mark.skipif(os.name != "posix", reason="the notifier here is a script")
@pytest.mark.parametrize(("platform", "name"), [("linux", "notify-send"), ("darwin", "osascript")])
def test_a_desktop_notification_gets_its_text_as_one_argument(
    tmp_path, monkeypatch, platform, name
):
    program = tmp_path / name
    program.write_text(
        f"#!{sys.executable}\nimport sys; open(__file__ + '.out', 'w').write(sys.argv[-1])"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    desktop.notify('-x "$(reboot)"', platform)
    assert (tmp_path / f"{name}.out").read_text() == '-x "$(reboot)"'


def test_a_missing_desktop_is_journaled_and_the_alert_still_goes(clock, configure, monkeypatch):
    configure(owners=["telegram:1"], proactive={"enabled": True, "desktop": True})
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    assert clock.tick(DISK) == DISK.text
    assert "not installed" in clock.profile().store.events("tick_error")[0].data
