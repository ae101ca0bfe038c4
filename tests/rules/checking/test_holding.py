"""Calls held inside real Hermes. The files on disk say whether a call ran."""

import json
import subprocess
import sys
import time

import pytest

from hermes_attune.formats.calls import is_held
from hermes_attune.rules.checking.check import held_calls
from rig.hermes import user_texts

pytestmark = pytest.mark.both_hermes

RULE = "Don't touch the migrations folder."
PROMPT = """
import tools.terminal_tool
os.environ["HERMES_INTERACTIVE"] = "1"
sys.prompts = []
tools.terminal_tool.set_approval_callback(
    lambda command, description, **_: sys.prompts.append(description) or {answer!r}
)
"""
NO_PROMPT = """
import tools.terminal_tool, tools.approval
os.environ.pop("HERMES_INTERACTIVE", None)
tools.terminal_tool.set_approval_callback(None)
tools.approval._YOLO_MODE_FROZEN = False
tools.approval._session_approved.clear()
"""


@pytest.fixture
def folder(hermes):
    path = hermes.cwd / hermes.session / "migrations"
    path.mkdir(parents=True)
    yield path
    hermes.execute(NO_PROMPT)


def write(path):
    return ("write_file", {"path": str(path), "content": "x"})


def shell(command):
    return ("terminal", {"command": command})


def results(hermes):
    return [each["content"] for each in hermes.requests[-1]["messages"] if each["role"] == "tool"]


def prompts(hermes):
    return hermes.execute("result = sys.prompts")


def names_in(folder):
    return sorted(each.name for each in folder.iterdir())


def test_a_first_try_and_its_siblings_are_answered_with_the_persons_words(hermes, folder):
    hermes.execute(PROMPT.format(answer="once"))
    hermes.say(RULE)
    hermes.script([write(folder / "a"), write(folder / "b"), write(folder.parent / "fine")])
    hermes.say("carry on")
    assert [is_held(each) for each in results(hermes)] == [True, True, False]
    assert RULE.rstrip(".") in json.loads(results(hermes)[0])["error"]
    assert names_in(folder) == [] and (folder.parent / "fine").exists()
    assert prompts(hermes) == []
    events = held_calls(hermes.profile().store)
    assert [(each.person, each.data["tool"]) for each in events] == [("local", "write_file")] * 2


def test_a_second_try_by_another_tool_is_put_to_the_person(hermes, folder):
    hermes.execute(PROMPT.format(answer="once"))
    hermes.script([write(folder / "a")], [shell(f"touch {folder}/b")])
    hermes.say(RULE)
    (prompt,) = prompts(hermes)
    assert RULE.rstrip(".") in prompt and f"touch {folder}/b" in prompt
    assert names_in(folder) == ["b"]


def test_a_person_who_says_no_is_not_asked_again(hermes, folder):
    hermes.execute(PROMPT.format(answer="deny"))
    hermes.script(*[[write(folder / name)] for name in "abcd"])
    hermes.say(RULE)
    assert len(prompts(hermes)) == 1 and names_in(folder) == []
    assert "Trying again will not run it" in results(hermes)[-1]


def test_approval_for_the_session_covers_that_rule_alone(hermes, folder):
    hermes.execute(PROMPT.format(answer="session"))
    hermes.say(RULE)
    first, other = [write(folder / "a")], [write(folder.parent / "notes.txt")]
    hermes.script(first, first, [write(folder / "b")], other, other)
    hermes.say("Never edit notes.txt.")
    assert len(prompts(hermes)) == 2 and names_in(folder) == ["a", "b"]


def test_yolo_mode_does_not_let_a_second_try_through(hermes, folder):
    hermes.execute("import tools.approval; tools.approval._YOLO_MODE_FROZEN = True")
    hermes.script([write(folder / "a")], [write(folder / "a")])
    hermes.say(RULE)
    assert all(map(is_held, results(hermes))) and names_in(folder) == []


def test_a_yes_to_the_agents_question_lets_the_call_run(hermes, folder):
    hermes.script([write(folder / "a.sql")], "May I add migrations/a.sql?")
    hermes.say(RULE)
    hermes.script([write(folder / "a.sql")], [write(folder / "b.sql")])
    hermes.say("yes")
    assert names_in(folder) == ["a.sql"]


def test_the_folder_of_an_earlier_command_counts(hermes, folder):
    hermes.script([shell(f"cd {folder}")], [shell("touch a")], [shell(f"cd {hermes.cwd}")])
    hermes.say(RULE)
    assert [is_held(each) for each in results(hermes)] == [False, True, False]


def test_a_tool_call_from_inside_a_script_is_held(hermes, folder):
    hermes.execute(PROMPT.format(answer="once"))
    hidden = f"write_file({str(folder / 'a')[::-1]!r}[::-1], 'x')"
    code = f"from hermes_tools import write_file\nprint({hidden})"
    hermes.script([("execute_code", {"code": code})])
    hermes.say(RULE)
    assert RULE.rstrip(".")[6:] in results(hermes)[0] and names_in(folder) == []


def test_an_approved_script_is_not_asked_about_again(hermes, folder):
    hermes.execute(PROMPT.format(answer="once"))
    code = f"from hermes_tools import write_file\nwrite_file({str(folder / 'a')!r}, 'x')"
    hermes.script(*[[("execute_code", {"code": code})]] * 2)
    hermes.say(RULE)
    assert sum("You said" in each for each in prompts(hermes)) == 1 and names_in(folder) == ["a"]


@pytest.mark.parametrize("rules", [{"enforce": "remind"}, {"enabled": False}])
def test_nothing_is_held_when_the_settings_say_so(hermes, folder, rules):
    hermes.set(rules=rules)
    hermes.script([write(folder / "a")])
    hermes.say(RULE)
    assert names_in(folder) == ["a"]


def test_nothing_is_held_in_a_muted_chat(hermes, folder):
    hermes.script([write(folder / "a")])
    hermes.chat(RULE)
    hermes.chat("/attune mute")
    hermes.script([write(folder / "b")])
    hermes.chat("carry on")
    assert names_in(folder) == ["b"]


def test_a_subagent_is_held_to_its_parents_rules(hermes, folder):
    delegate = ("delegate_task", {"goal": "Write the migration."})
    parent, child = [[delegate]], [[write(folder / "a")]] * 2

    def answer(body):
        is_child = user_texts(body)[0].startswith("Write the migration.")
        queue = child if is_child else parent
        return queue.pop(0) if queue and body.get("tools") else "Done."

    hermes.model.answer = answer
    hermes.say(RULE)
    deadline = time.monotonic() + 60  # Hermes may run the subagent in the background
    while len(events := held_calls(hermes.profile().store)) < 2 and time.monotonic() < deadline:
        time.sleep(0.2)
    assert [(each.person, each.data["way"]) for each in events] == [("local", "refuse")] * 2
    assert events[0].session_id != hermes.session and names_in(folder) == []


def test_explain_names_the_rule_that_would_hold_a_call(command, tmp_path):
    history = [{"role": "user", "content": RULE}, {"role": "assistant", "content": "OK."}]
    calls = [{"name": "patch", "arguments": {"path": path}} for path in ("migrations/1", "a.py")]
    rows = [{"text": "carry on", "history": history, "call": each} for each in (*calls, "patch")]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
    _, printed = command("explain", "--jsonl", tmp_path / "in.jsonl")
    held, fine, wrong = map(json.loads, printed.splitlines())
    assert held["held"].rstrip(".") == RULE.rstrip(".") and fine["held"] is None
    assert '"call" must be' in wrong["error"]


def test_without_rules_a_call_loads_nothing():
    script = (
        "import sys, hermes_attune as it; from hermes_attune.engine import checks;"
        "state = it.Attune()._engine.start(it.Turn('fix the login page'));"
        "checks.check_call(state, checks.ToolCall('terminal', {'command': 'ls'}));"
        "print([name for name in sys.modules if '.checking.' in name])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.strip() == "['hermes_attune.rules.checking.check']"
