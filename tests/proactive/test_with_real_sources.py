"""From a built-in source's facts to an offer or an alert, with nothing in between replaced."""

import json
import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from hermes_attune.core.turn import Turn
from hermes_attune.engine.prepare import Engine
from hermes_attune.engine.tick import local_audience, tick
from hermes_attune.services.profile import Profile
from hermes_attune.settings.editing import set_settings
from hermes_attune.store import Store
from hermes_attune.text import yaml
from rig.services.github import REPOSITORY, GitHub, pull_request, run
from rig.services.repositories import repository

PROACTIVE = {"enabled": True, "quiet_hours": "off"}
PATIENT = {"unasked_wait_s": 3}
FAILED_BUILD = [
    {"role": "user", "content": "build it"},
    {"role": "tool", "content": '{"output": "error: cannot write main.o", "exit_code": 1}'},
    {"role": "assistant", "content": "It failed."},
]


class Install:
    def __init__(self, home):
        self.now = time.time()
        store = Store(home / "attune" / "attune.db", lambda: self.now)
        self.engine = Engine(replace(Profile.at(home), store=store))

    def say(self, text, **turn):
        return self.engine.start(Turn(text, now=self.now, **turn)).briefing.note

    def tick(self):
        self.now += 300
        profile = self.engine.profile
        return tick(profile, self.engine.sources, local_audience(profile), self.now)


@pytest.fixture
def install(home):
    running = Install(home)
    yield running
    running.engine.close()


@pytest.fixture
def github(home, configure):
    (home / ".env").write_text(f"ATTUNE_GITHUB_TOKEN={GitHub.TOKEN}\n")
    with GitHub() as server:
        sources = {"notifications": {"github_url": server.url}, **PATIENT}
        configure(proactive=PROACTIVE, context_sources=sources)
        yield server


@pytest.fixture
def clone(tmp_path):
    return str(repository(tmp_path / "widgets", f"git@github.com:{REPOSITORY}.git"))


def test_a_red_build_on_this_branch_is_offered(install, github, clone):
    github.runs = [run("tests", "failure")]
    notes = [install.say("hello", cwd=clone), install.say("thanks, looks good", cwd=clone)]
    assert sum("look into the failing run" in note for note in notes) == 1


def test_ci_turning_red_and_a_new_review_alert_once_and_old_reviews_never(install, github, clone):
    github.runs = [run("tests", "success")]
    github.review_requests = [pull_request(1, "Old change")]
    install.say("hello", cwd=clone)
    assert install.tick() == ""
    just_now = f"{datetime.fromtimestamp(install.now + 60, UTC):%Y-%m-%dT%H:%M:%SZ}"
    github.runs = [run("tests", "failure", "newer")]
    github.review_requests.append(pull_request(2, "Add retries", just_now))
    message = install.tick()
    assert "tests" in message and "Add retries" in message and "Old change" not in message
    assert install.tick() == ""


def test_a_full_disk_is_offered_while_a_build_fails_and_alerts_once(
    install, configure, monkeypatch
):
    import psutil

    usage = psutil.disk_usage("/")._replace(total=100e9, used=97e9, free=3e9, percent=97.0)
    monkeypatch.setattr(psutil, "disk_usage", lambda path: usage)
    configure(proactive=PROACTIVE, context_sources={"system": True, **PATIENT})
    install.say("hello")
    assert "what is taking the space" in install.say("build it again", history=FAILED_BUILD)
    assert ["97%" in install.tick() for _ in range(2)] == [True, False]


def test_built_in_alerts_come_in_hermes_display_language(install, github, clone, home, monkeypatch):
    import psutil

    usage = psutil.disk_usage("/")._replace(total=100e9, used=97e9, free=3e9, percent=97.0)
    monkeypatch.setattr(psutil, "disk_usage", lambda path: usage)
    set_settings(home / "config.yaml", {"context_sources.system": True})
    config = yaml.load((home / "config.yaml").read_text()) | {"display": {"language": "de"}}
    (home / "config.yaml").write_text(json.dumps(config))
    github.runs = [run("tests", "failure")]
    later = f"{datetime.fromtimestamp(install.now + 3_600, UTC):%Y-%m-%dT%H:%M:%SZ}"
    github.review_requests = [pull_request(2, "Add retries", later)]
    install.say("hello", cwd=clone)
    message = install.tick()
    assert "ist zu 97% voll." in message and f"in {REPOSITORY} fehl: tests." in message
    assert 'erbeten: "Add retries".' in message


def test_a_near_meeting_in_a_long_job_gets_a_checkpoint(install, configure, tmp_path):
    start = f"{datetime.fromtimestamp(install.now + 12 * 60, UTC):%Y%m%dT%H%M%SZ}"
    event = f"BEGIN:VEVENT\nUID:a\nSUMMARY:Sync\nDTSTART:{start}\nDURATION:PT30M\nEND:VEVENT\n"
    (tmp_path / "a.ics").write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{event}END:VCALENDAR\n")
    calendar = {"urls": [str(tmp_path / "a.ics")]}
    configure(proactive=PROACTIVE, context_sources={"calendar": calendar, **PATIENT})
    install.say("rename the module")
    long_job = [FAILED_BUILD[0], *[{"role": "tool", "content": "{}"}] * 8, FAILED_BUILD[2]]
    assert "write a checkpoint" in install.say("go on", history=long_job)
