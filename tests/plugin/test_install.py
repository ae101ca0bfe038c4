import json
import subprocess
import sys
from pathlib import Path

import pytest

from hermes_attune.signals.nudges import NUDGES
from hermes_attune.store import keys
from rig.environment import snapshot_repository, stock_python
from rig.hermes import NEWER, Hermes

ANGRY = "this stupid thing still won't compile, I've been at this for hours"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return snapshot_repository(tmp_path_factory.mktemp("clone") / "hermes-attune")


@pytest.fixture(scope="module")
def python_without_the_plugin(tmp_path_factory):
    python = stock_python(tmp_path_factory.mktemp("stock"))
    for absent in ("hermes_attune", "numpy"):
        assert subprocess.run([python, "-c", f"import {absent}"], capture_output=True).returncode
    return python


@pytest.fixture
def stock(tmp_path, python_without_the_plugin):
    rig = Hermes(tmp_path / "stock", python_without_the_plugin)
    rig.configure({"plugins": {"enabled": []}})
    yield rig
    rig.close()


def assert_the_nudge_arrives(rig):
    rig.cli_turn(ANGRY)
    assert rig.last_message.startswith(ANGRY + "\n\n[Context: ")
    assert rig.last_message.count(NUDGES["frustration"]) == 1
    assert rig.refused == []


@pytest.mark.both_hermes
def test_a_plain_clone_works_and_its_cron_launcher_does_too(stock, repository):
    clone = stock.home / "plugins" / "hermes-attune"
    subprocess.run(["git", "clone", "-q", repository, clone], check=True)
    if NEWER:  # where `plugins enable` downloads Hermes' own uv and Python
        stock.configure({"plugins": {"enabled": ["attune"]}})
    else:
        stock.run("plugins", "enable", "attune", "--no-allow-tool-override")
    assert_the_nudge_arrives(stock)

    stock.run("attune", "proactive", "on", "--deliver", "local")
    (stock.home / "profiles" / "other").mkdir(parents=True)
    (stock.home / "active_profile").write_text("other")
    launcher = [stock.python, stock.home / "scripts" / "attune_tick.py"]
    done = subprocess.run(launcher, env=stock.env | {"PATH": ""}, capture_output=True, check=True)
    assert (done.stdout, done.stderr) == (b"", b"")
    assert stock.profile().store.get(keys.ALERT_LOG) is not None

    clone.rename(clone.parent.parent / "gone")
    done = subprocess.run(launcher, env=stock.env, capture_output=True, check=True)
    assert (done.stdout, done.stderr) == (b"", b"")
    assert not (stock.home / "attune" / "launcher.log").exists()


@pytest.mark.newer_hermes
def test_a_clone_passes_the_install_scan_the_catalogs_checks_and_doctor(stock, repository):
    clone = stock.home / "plugins" / "attune"
    subprocess.run(["git", "clone", "-q", repository, clone], check=True)
    report = json.loads(stock.run("plugins", "validate", clone, "--json").stdout)
    details = {check["name"]: check["detail"] for check in report["checks"]}
    # Installed from a wheel, Hermes takes every package beside it for a private module of its own.
    assert report["ok"] and all(each.startswith("private core") for each in report["warnings"])
    assert details["security scan"] == "safe"
    assert details["python dependencies"].startswith("external")  # so the install asks nothing

    stock.configure({"plugins": {"enabled": ["attune"]}})
    assert subprocess.run([stock.python, "-c", "import yaml"], capture_output=True).returncode
    printed = stock.run("attune", "doctor", "--wire").stdout
    for stage in ("hermes", "plugin", "wire note", "wire prefix", "wire folding"):
        assert f"ok    {stage}" in printed
    assert stock.refused == []


def test_hermes_plugins_install_works_and_gives_one_thing_to_try(stock, repository):
    installed = stock.run("plugins", "install", repository.as_uri(), "--enable")
    assert "/attune why" in installed.stdout
    assert_the_nudge_arrives(stock)
    stock.configure({"plugins": {"enabled": ["attune"]}})
    stock.set(context_sources={"calendar": {"urls": ["work.ics"]}})
    doctor = stock.run("attune", "doctor", check=False)
    assert "ok    plugin: loaded (user)" in doctor.stdout
    assert "pip install icalendar~=7.0 recurring-ical-events~=3.0\n" in doctor.stdout
    assert "Failed: source calendar\n" in doctor.stderr


def test_a_built_wheel_works_in_hermes_and_as_a_command(tmp_path, repository):
    python = stock_python(tmp_path / "environment")
    build = ["-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, repository]
    subprocess.run([sys.executable, *build], check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    install = ["-m", "pip", "--python", python, "install", "--no-index", wheel]
    subprocess.run([sys.executable, *install], check=True, capture_output=True)
    rig = Hermes(tmp_path / "stock", python)
    try:
        assert_the_nudge_arrives(rig)
        explained = subprocess.check_output(
            [Path(python).with_name("hermes-attune"), "explain", "--jsonl", "-"],
            input=json.dumps({"text": ANGRY}).encode(),
            env=rig.env,
        )
        assert "frustration" in json.loads(explained)["signals"]
    finally:
        rig.close()
