"""A store that the product made must open whole in every later release. Never remake a fixture."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from hermes_attune.actions import slash
from hermes_attune.core.alert import Alert
from hermes_attune.core.speaker import LOCAL_SPEAKER, Speaker
from hermes_attune.core.turn import Turn
from hermes_attune.engine.prepare import Engine
from hermes_attune.proactive.alerts import Audience, claim_due
from hermes_attune.proactive.offers import Cooldowns
from hermes_attune.proactive.snooze import is_snoozed
from hermes_attune.routing.cost import ledger
from hermes_attune.routing.fold import plan
from hermes_attune.services.profile import Profile
from hermes_attune.services.zones import zone_of
from hermes_attune.signals.feedback import marked_wrong
from hermes_attune.store import Store, journal
from hermes_attune.store.mutes import all_muted
from hermes_attune.store.schema import MIGRATIONS

FIXTURE = Path(__file__).parent.parent / "fixtures" / "store-v1.db"
SOON_AFTER = 1_798_189_100
SCHEMA = "SELECT name, sql FROM sqlite_master"
OWNER = Speaker("telegram:1", "telegram:1", owner=True, direct=True, shared=False)


@pytest.fixture
def profile(home, configure):
    configure(owners=["telegram:1"], proactive={"enabled": True, "quiet_hours": "off"})
    path = shutil.copy(FIXTURE, home / "attune.db")
    return replace(Profile.at(home), store=Store(Path(path), lambda: SOON_AFTER))


def test_version_1_keeps_its_journal_and_ledger(profile):
    store = profile.store
    assert len(journal.since(store, 0)) == 8
    assert [position for position, *_ in journal.deliveries(store, "cli-1")] == [0, 6]
    assert "state: urgency" in slash.answer(profile, OWNER, "why")
    totals = ledger.summary(store, 0)
    assert (totals.usage.requests, totals.usage.input_tokens) == (15, 128_063)
    assert [(each.toolset, each.missed, each.held) for each in totals.misses] == [
        ("terminal", 0, 0),
        ("todo", 1, 1),
    ]
    assert plan.load(store, "cli-1").folding


def test_version_1_keeps_what_people_chose_and_were_told(profile):
    store = profile.store
    assert all_muted(store) == [("telegram:2", "telegram:2")]
    assert is_snoozed(store, "telegram:2", SOON_AFTER)
    assert marked_wrong(store, OWNER) == {"urgency": 1}
    assert Cooldowns.load(store, LOCAL_SPEAKER).open_kind == "stuck"
    zone = zone_of(profile, OWNER.person)
    assert str(zone) == "Asia/Tokyo"
    told, new = Alert("disk:/", "Disk / is 92% full"), Alert("other", "Something new")
    audience = Audience(OWNER.person, OWNER.chat)
    due = claim_due(profile, {"watcher": [told, new]}, audience, SOON_AFTER, zone)
    assert due == [("watcher", new)]


def test_version_1_takes_new_turns(profile):
    engine = Engine(profile)
    chat = {"platform": "telegram", "sender_id": "1", "chat_id": "1", "chat_type": "dm"}
    local = engine.start(Turn("yes please", session_id="cli-1", now=SOON_AFTER)).briefing
    owners = engine.start(Turn("clean it up", now=SOON_AFTER, **chat)).briefing
    assert local.dropped == owners.dropped == {}
    assert "Disk / is 91% full" in owners.note
    assert len(journal.since(profile.store, 0)) == 10


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_each_format_opens_with_the_tables_and_indexes_of_a_new_store(version, tmp_path):
    def schema_of(path):
        return sorted(tuple(row) for row in Store(path).read(SCHEMA))

    old = Path(shutil.copy(FIXTURE.with_name(f"store-v{version}.db"), tmp_path / "old.db"))
    new = tmp_path / "new.db"
    with Store(new).transaction():
        pass
    assert schema_of(old) == schema_of(new) != []
