"""When the plugin cannot do its work, the user is told why."""

import pytest

from rig.hermes import REPLY

pytestmark = pytest.mark.both_hermes

BREAK = "sys.modules['hermes_attune.plugin.hooks'] = None"


def test_why_and_doctor_say_that_turns_fail_and_tools_still_run(fresh_hermes):
    hermes = fresh_hermes
    hermes.execute(BREAK, worker="chat")
    hermes.script([("terminal", {"command": "echo still$((1 + 1))"})])
    assert REPLY in hermes.chat("hello")
    assert "still2" in hermes.requests[-1]["messages"][-1]["content"]
    cause = "attune failed with ModuleNotFoundError (import of hermes_attune.plugin.hooks"
    assert cause in hermes.chat("/attune why")[0]
    assert f"The last turn got no note: {cause}" in hermes.run("attune", "why").stdout
    doctor = hermes.run("attune", "doctor", check=False)
    assert cause in doctor.stdout and "Failed: recent turns" in doctor.stderr

    hermes.restart()
    hermes.say("hello")
    assert "reached the model" in hermes.run("attune", "why").stdout


@pytest.mark.newer_hermes
def test_an_isolated_plugin_adds_notes_and_says_what_is_lost(fresh_hermes):
    hermes = fresh_hermes
    hermes.install_as_folder()
    hermes.configure({"plugins": {"isolation": "host"}})
    assert REPLY in hermes.chat("this stupid thing still won't compile, I've been at it for hours")
    assert hermes.last_note
    (answer,) = hermes.chat("/attune why")
    assert "cannot tell who is asking" in answer and "plugins.isolation in_process" in answer
    assert "fail  plugin: `plugins.isolation` is `host`" in hermes.execute(
        "import subprocess\n"
        "command = [sys.executable, '-c', 'from hermes_attune.cli import main; main()', 'doctor']\n"
        "result = subprocess.run(command, capture_output=True, text=True).stdout"
    )
