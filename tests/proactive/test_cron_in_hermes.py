import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from benchmarks import proactive_week
from hermes_attune.hermes import launcher

COMMAND = """
import contextlib, io
from hermes_attune import cli
from hermes_attune.hermes.profiles import standalone_profile
printed = io.StringIO()
with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
    code = cli.run({arguments!r}, "hermes attune", standalone_profile)
result = [code, printed.getvalue()]
"""
RUN_THE_JOB = """
from cron import jobs, scheduler
start = len(gateway.shown)
jobs.trigger_job(jobs.list_jobs()[0]["id"])
scheduler.tick(verbose=False, adapters=gateway.runner.adapters, loop=loop)
result = gateway.shown[start:]
"""
TELEGRAM = {"platforms": {"telegram": {"enabled": True, "token": "unused"}}}


def attune(hermes, *arguments):
    return hermes.execute(COMMAND.format(arguments=arguments), "chat")


def jobs(hermes):
    return hermes.execute("from cron.jobs import list_jobs; result = list_jobs(True)", "chat")


def calendar_of(path, *titles):
    start = datetime.now(UTC) + timedelta(minutes=8)
    events = [
        f"BEGIN:VEVENT\nUID:{title}\nSUMMARY:{title}\nDURATION:PT30M\n"
        f"DTSTART:{start + timedelta(seconds=n):%Y%m%dT%H%M%SZ}\nEND:VEVENT\n"
        for n, title in enumerate(titles)
    ]
    path.write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{''.join(events)}END:VCALENDAR\n")
    return {"calendar": {"urls": [str(path)]}}


@pytest.fixture
def gateway(hermes):
    hermes.set(owners=["telegram:1"], proactive={"quiet_hours": "off"})
    hermes.chat("hello")
    yield hermes
    attune(hermes, "proactive", "off")


@pytest.mark.both_hermes
def test_cron_delivers_an_alert_once_with_no_model_call_and_it_can_be_answered(gateway, tmp_path):
    gateway.configure(TELEGRAM)
    gateway.set(context_sources=calendar_of(tmp_path / "work.ics", "Budget", "Roadmap"))
    code, printed = attune(gateway, "proactive", "on", "--deliver", f"telegram:{gateway.chat_id}")
    assert code == 0 and "private alerts" not in printed
    calls = len(gateway.model.requests)
    (message,) = gateway.execute(RUN_THE_JOB, "chat")
    assert "1. " in message and message.index("Budget") < message.index("2. ") < message.index(
        "Roadmap"
    )
    assert gateway.execute(RUN_THE_JOB, "chat") == []
    assert len(gateway.model.requests) == calls
    gateway.chat("prepare me for the second one")
    (alert,) = (line for line in gateway.last_note.split("\n") if line.startswith("Alert sent"))
    assert "Roadmap" in alert.partition("2. ")[2]
    assert gateway.refused == []


@pytest.mark.both_hermes
def test_on_and_off_are_safe_to_repeat(gateway):
    for target in ("telegram:5", "Telegram:1", "telegram:1"):
        assert attune(gateway, "proactive", "on", "--deliver", target)[0] == 0
    (job,) = jobs(gateway)
    assert (job["deliver"], job["no_agent"]) == ("telegram:1", True)
    assert gateway.profile().settings().proactive.enabled
    assert [attune(gateway, "proactive", "off")[0] for _ in range(2)] == [0, 0]
    assert jobs(gateway) == []
    assert not list((gateway.home / "scripts").glob("attune*"))
    assert not gateway.profile().settings().proactive.enabled


@pytest.mark.parametrize("target", ["telegram:-100", "telegram", "telegram:1,telegram:-100"])
def test_a_chat_that_is_not_the_owners_alone_is_warned_about(gateway, target):
    printed = attune(gateway, "proactive", "on", "--deliver", target)[1]
    assert "private alerts are not sent" in printed
    assert "no gateway is running" in printed


@pytest.mark.both_hermes
def test_an_unknown_target_changes_nothing(gateway):
    code, printed = attune(gateway, "proactive", "on", "--deliver", "telegarm")
    assert code == 1 and 'cannot deliver to "telegarm"' in printed
    assert jobs(gateway) == []
    assert not gateway.profile().settings().proactive.enabled


def test_setup_schedules_a_brief_for_the_owners_chat_and_ends_it(gateway):
    def set_up(*answers):
        typed = "\n" * 11 + "".join(f"{each}\n" for each in answers)  # the rest is kept
        gateway.execute(f"import io; sys.stdin = io.StringIO({typed!r})", "chat")
        return attune(gateway, "setup")[1]

    printed = set_up("n", "7:30", "telegarm", "", "", "", "french", "deutsch", "")
    assert 'cannot deliver to "telegarm"' in printed and "are in Deutsch" in printed
    assert [job["deliver"] for job in jobs(gateway)] == ["telegram:1"]
    assert "at 07:30" in gateway.chat("/attune brief")[0]
    assert "Alerts are off" in gateway.chat("/attune alerts")[0]
    set_up("n", "-", "")
    assert jobs(gateway) == []


def test_a_command_that_breaks_does_not_reach_the_model_with_its_secret(gateway):
    swap = "from hermes_attune.actions.slash import ACTIONS as a; a['calendar'] = {}"
    gateway.execute(swap.format("(b := a['calendar'])._replace(run=None); sys.kept = b"), "chat")
    calls = len(gateway.model.requests)
    (reply,) = gateway.chat("/attune calendar https://calendar.example/private.ics")
    gateway.execute(swap.format("sys.kept"), "chat")
    assert "could not do that" in reply and len(gateway.model.requests) == calls


def test_uninstall_removes_the_job(gateway):
    attune(gateway, "proactive", "on", "--deliver", "telegram:1")
    assert attune(gateway, "uninstall", "--yes")[0] == 0
    assert jobs(gateway) == []


def test_a_stuck_agent_is_told_to_offer_another_route(hermes):
    hermes.set(proactive=True)
    build = [("terminal", {"command": "echo 'error: linker cannot find libfoo'; exit 1"})]
    for attempt in range(5):
        hermes.script(build)
        hermes.say(f"build it with option {attempt}")
    assert "offer in one sentence to try another route" in hermes.last_note


@pytest.mark.parametrize(
    ("hermes_does", "printed", "journaled"),
    [
        (f"print('noise'); print({launcher.MESSAGE_PREFIX + json.dumps('1. é')!r})", "1. é", False),
        ("print('noise'); raise SystemExit('it broke')", "", True),
    ],
)
def test_the_launcher_prints_only_alerts_and_exits_zero(home, hermes_does, printed, journaled):
    scripts = home / "scripts"
    (scripts / "hermes_cli").mkdir(parents=True)
    (scripts / "hermes_cli" / "__init__.py").touch()
    (scripts / "hermes_cli" / "main.py").write_text(f"def main(): {hermes_does}")
    script = scripts / "attune_tick.py"
    script.write_bytes(Path(launcher.__file__).read_bytes())
    done = subprocess.run([sys.executable, script], cwd=scripts, capture_output=True, check=True)
    assert (done.stdout.decode(), done.stderr) == (printed, b"")
    log = home / "attune" / "launcher.log"
    assert (log.exists() and "it broke" in log.read_text()) == journaled


def test_a_simulated_day_keeps_its_manners():
    outcome = proactive_week.simulate(days=1)
    assert outcome.sent and outcome.faults == []
