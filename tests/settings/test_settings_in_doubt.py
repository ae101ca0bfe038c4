"""Nothing is deleted or shared more widely on the strength of a setting that is in doubt."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hermes_attune import Attune, Turn, cli
from hermes_attune.services.profile import Profile
from hermes_attune.settings.editing import set_settings
from hermes_attune.store import journal

DAY = 86_400
HEAD = "plugins:\n  enabled: [attune]\n  entries:\n    attune:\n      settings:\n"
WHOLE = f"""{HEAD}\
        owners: ["telegram:1", "telegram:12"]
        context_sources:
          calendar:
            urls: [work.ics]
            owner: telegram:12
        retention_days: 365
"""


def turns_left(home, config, age_s=0):
    """Of 100 daily turns, after a new process has met this config.yaml."""
    (home / "config.yaml").write_text(f"{HEAD}        retention_days: 365\n")
    attune, now = Attune(home=home), time.time()
    for day in range(100, 0, -1):
        attune.prepare(Turn("hello", now=now - day * DAY + 60))
    (home / "config.yaml").unlink()
    if config is not None:
        (home / "config.yaml").write_text(config)
        os.utime(home / "config.yaml", (now - age_s, now - age_s))
    Attune(home=home).prepare(Turn("hello", now=now))
    return len(journal.since(Profile.at(home).store, 0)) - 1


@pytest.mark.parametrize(
    ("config", "age_s"),
    [
        (f"{HEAD}        retention_days: 9999", DAY),
        (f"{HEAD}        retention_days: 365d", DAY),
        (f"{HEAD}        retention_day: 365", DAY),
        (f"{HEAD}      retention_days: 365", DAY),
        (f"{HEAD}        - retention_days: 365", DAY),
        (HEAD.replace("settings", "setings") + "        retention_days: 365", DAY),
        (HEAD.replace("  attune:", "  hermes-attune:") + "        retention_days: 365", DAY),
        (HEAD.replace("entries", "entires") + "        retention_days: 365", DAY),
        ("plugins: [", DAY),
        ("", DAY),
        (None, 0),
        (f"{HEAD}        retention_days: 36", 0),
        (HEAD, 0),
    ],
)
def test_no_history_goes(home, config, age_s):
    assert turns_left(home, config, age_s) == 100


@pytest.mark.parametrize(
    ("config", "age_s", "left"), [(f"{HEAD}        retention_days: 7", 0, 7), (HEAD, 60, 30)]
)
def test_a_shorter_retention_that_is_meant_applies(home, config, age_s, left):
    assert turns_left(home, config, age_s) == left


def test_no_part_of_a_file_gives_one_owners_calendar_to_another(home):
    (home / "config.yaml").write_text(WHOLE)
    Attune(home=home).prepare(Turn("hello"))
    running = Profile.at(home)
    for end in range(len(HEAD), len(WHOLE)):
        (home / "config.yaml").write_text(WHOLE[:end])
        for profile in (running, Profile.at(home)):
            calendar = profile.settings().context_sources.calendar
            assert not calendar.enabled or calendar.owner == "telegram:12", WHOLE[:end]


def test_a_misspelt_owner_turns_the_source_off(home):
    (home / "config.yaml").write_text(WHOLE.replace("owner:", "ownr:"))
    assert not Profile.at(home).settings().context_sources.calendar.enabled


def test_settings_saved_at_once_are_all_kept(home):
    names = [f"topic{number}" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        changes = ({f"signals.topics.{name}": name} for name in names)
        list(pool.map(lambda change: set_settings(home / "config.yaml", change), changes))
    assert sorted(Profile.at(home).settings().signals.topics) == names


@pytest.mark.parametrize("markers", [{"project": "flase"}, {"projekt": False}, "flase"])
def test_a_mistyped_switch_sends_nothing_of_the_project(home, configure, markers):
    configure(markers=markers)
    assert not Profile.at(home).settings().markers.project


def test_no_part_of_a_file_sends_a_project_that_was_kept_back(home):
    (home / "config.yaml").write_text(
        whole := f"{HEAD}        markers:\n          project: false\n"
    )
    Attune(home=home).prepare(Turn("hello"))
    for end in range(len(whole)):
        (home / "config.yaml").write_text(whole[:end])
        assert not Profile.at(home).settings().markers.project, whole[:end]


def test_a_mistyped_switch_opens_no_account(home, configure):
    configure(context_sources={"calendar": {"google": "flase"}, "notifications": {"githb": False}})
    sources = Profile.at(home).settings().context_sources
    assert not sources.calendar.google and not sources.notifications.github


def test_another_plugin_with_a_like_name_is_no_problem(home):
    (home / "config.yaml").write_text("plugins: {entries: {autotune: {settings: {pitch: 440}}}}")
    assert Profile.at(home).settings().problems == ()


def test_owners_added_at_once_are_all_kept(home):
    def add(owner):
        return cli.run(["set", "owners", owner, "--add"], "attune", lambda: Profile.at(home))

    owners = [f"telegram:{number}" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert not any(pool.map(add, owners))
    assert sorted(Profile.at(home).settings().owners) == owners
