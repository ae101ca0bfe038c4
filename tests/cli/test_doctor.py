import copy
import subprocess
import sys

import pytest

from hermes_attune.actions.wire import judge
from hermes_attune.formats.calls import MANUAL_FIRST
from hermes_attune.hermes.probe import wire
from hermes_attune.routing.fold.folding import NOTICE
from rig.hermes import REPOSITORY

DOCTOR = """
import contextlib, io
from unittest import mock
from hermes_attune import cli
from hermes_attune.hermes.profiles import standalone_profile
printed = io.StringIO()
with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed), {patch}:
    code = cli.run(["doctor"], "hermes attune", standalone_profile)
result = [code, printed.getvalue()]
"""
CACHE_BREAKER = """
import uuid
def stamp(request, **_):
    request["messages"][0]["content"] += uuid.uuid4().hex
    return {"request": request}
def register(ctx):
    ctx.register_middleware("llm_request", stamp)
"""

pytestmark = pytest.mark.both_hermes


def doctor(hermes, patch="contextlib.nullcontext()"):
    return hermes.execute(DOCTOR.format(patch=patch))


def test_a_default_install_passes_and_each_feature_is_listed(hermes):
    code, printed = doctor(hermes)
    assert code == 0, printed
    for stage in ("settings", "hermes", "plugin", "store", "signals", "markers", "routing"):
        assert f"ok    {stage}" in printed
    assert "off   proactive" in printed
    assert "10 states, 3 kinds of push-back" in printed
    assert "ok    rules: a call that breaks one is held" in printed
    hermes.set(rules={"enabled": False})
    assert "off   rules" in doctor(hermes)[1]


def test_a_wrong_setting_fails_by_name(hermes):
    hermes.set(budget_chars="lots")
    code, printed = doctor(hermes)
    assert code == 1
    assert "budget_chars = 'lots'" in printed and "Failed: settings" in printed


@pytest.mark.parametrize(
    ("patch", "named"),
    [
        ("'hermes_cli.middleware.VALID_MIDDLEWARE', set()", "middleware; inactive: folding"),
        ("'hermes_cli.plugins.VALID_HOOKS', {'post_tool_call'}", "hook; inactive: every note"),
        ("'hermes_cli.__version__', '0.18.2'", "update to 0.19.0"),
        ("'cron.jobs.create_job', None", "has no cron.jobs.create_job; inactive: alerts in chats"),
        ("'toolsets.resolve_toolset', lambda: []", "has changed toolsets.resolve_toolset"),
    ],
)
def test_a_host_that_lacks_something_fails_and_names_the_feature(hermes, patch, named):
    code, printed = doctor(hermes, f"mock.patch({patch})")
    assert code == 1
    assert named in printed


def test_a_build_without_a_version_stamp_passes(hermes):
    code, printed = doctor(hermes, "mock.patch('hermes_cli.__version__', '0.0.0')")
    assert code == 0 and "version unknown" in printed, printed


def test_the_wire_probe_runs_the_users_plugins_and_touches_nothing(fresh_hermes):
    folder = fresh_hermes.home / "plugins" / "stamper"
    folder.mkdir(parents=True)
    (folder / "plugin.yaml").write_text("name: stamper\n")
    (folder / "__init__.py").write_text(CACHE_BREAKER)
    fresh_hermes.configure({"plugins": {"enabled": ["attune", "stamper"]}})
    config = (fresh_hermes.home / "config.yaml").read_bytes()
    done = fresh_hermes.run("attune", "doctor", "--wire", check=False)
    assert done.returncode == 1
    assert "ok    wire note" in done.stdout
    assert "was held for its manual" in done.stdout
    assert "fail  wire prefix: the system prompt changed" in done.stdout
    assert "Failed: wire prefix" in done.stderr
    assert (fresh_hermes.home / "config.yaml").read_bytes() == config
    assert not (fresh_hermes.home / "state.db").exists()
    assert not (fresh_hermes.home / "attune").exists()
    assert fresh_hermes.model.requests == []


def test_the_wire_probe_fails_when_the_plugin_is_not_enabled(fresh_hermes):
    fresh_hermes.configure({"plugins": {"enabled": []}})
    command = [sys.executable, "-c", "from hermes_attune.cli import main; main()"]
    done = subprocess.run(
        [*command, "doctor", "--wire"], env=fresh_hermes.env, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "hermes plugins enable attune" in done.stdout
    assert "Failed: plugin, wire" in done.stderr


@pytest.mark.parametrize(
    ("spoil", "failing"),
    [
        (lambda second, third: None, []),
        (lambda second, third: third["messages"][-1].update(content="it ran"), ["wire folding"]),
        (lambda second, third: third["tools"].clear(), ["wire prefix", "wire folding"]),
        (
            lambda second, third: second["messages"][-1].update(content=""),
            ["wire note", "wire prefix"],
        ),
    ],
)
def test_each_wire_check_can_fail(spoil, failing):
    tools = [{"function": {"name": "todo", "description": NOTICE}}]
    user = {"role": "user", "content": wire.NUDGE}
    messages = [user, {"role": "assistant"}, dict(user), {"role": "tool", "content": MANUAL_FIRST}]
    first, second, third = (
        copy.deepcopy({"tools": tools, "messages": messages[:count]}) for count in (1, 3, 4)
    )
    spoil(second, third)
    checks = judge(wire.Recording([first], [second, third]))
    assert [check.stage for check in checks if check.status == "fail"] == failing


def test_the_demo_shows_what_the_model_received_and_leaves_the_home_alone(home):
    demo = [sys.executable, REPOSITORY / "tests" / "demo.py"]
    printed = subprocess.check_output(demo, encoding="utf-8")
    assert "[Context: " in printed and "WebSocket proxy" in printed
    assert 'Not run (attune): the user said "From now on use pnpm' in printed
    assert printed.endswith("True\n")
    assert list(home.iterdir()) == []
