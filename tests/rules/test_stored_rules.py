"""Stores that the product made. Never remake a fixture."""

import shutil
from dataclasses import replace
from pathlib import Path

from hermes_attune import Turn
from hermes_attune.actions.rules import list_rules
from hermes_attune.engine.prepare import Engine
from hermes_attune.services.profile import Profile
from hermes_attune.store import Store, journal

FIXTURES = Path(__file__).parent.parent / "fixtures"
SOON_AFTER = 1_798_189_100


def opened(name, home):
    path = Path(shutil.copy(FIXTURES / name, home / "attune.db"))
    return replace(Profile.at(home), store=Store(path, lambda: SOON_AFTER))


def test_version_1_is_migrated_and_takes_rules(home):
    profile = opened("store-v1.db", home)
    Engine(profile).start(Turn("never use npm", now=SOON_AFTER))
    assert [each.quote for each in list_rules(profile)] == ["never use npm"]
    assert len(journal.since(profile.store, 0)) == 9


def test_version_2_keeps_its_rules(home):
    profile = opened("store-v2.db", home)
    assert [(each.id, each.quote, each.person, each.where) for each in list_rules(profile)] == [
        (2, "from now on use pnpm, not npm", "local", "for all your private chats"),
        (3, "leave the migrations alone", "local", "for this conversation"),
        (4, "Antworte immer auf Deutsch", "telegram:1", "for all your private chats"),
        (5, "never use sudo", "telegram:1", "for this chat"),
    ]
    turn = Turn("go on", session_id="cli-1", turn_id="t9", now=SOON_AFTER)
    note = Engine(profile).start(turn).briefing.note
    assert "use pnpm, not npm" in note
    assert "leave the migrations alone" in note
    assert "use npm, not pnpm" not in note
