"""Rules in seven languages against calls that break them, and against near misses."""

import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.rules_check import engine
from hermes_attune import Turn
from hermes_attune.core.calls import ToolCall
from hermes_attune.engine.checks import check_call
from hermes_attune.rules.checking.constraints import (
    broken,
    constraints_of,
    contradict,
    permits,
    same,
)
from hermes_attune.rules.checking.effects import Effects, Place


def call_of(written):
    written = written.replace("⏎", "\n")
    kind, _, rest = written.partition(" ")
    if kind == "@tool":
        name, _, action = rest.partition(" ")
        return ToolCall(name, {"action": action})
    tools = {"@write": "write_file path", "@patch": "patch path", "@py": "execute_code code"}
    if kind in tools:
        name, argument = tools[kind].split()
        return ToolCall(name, {argument: rest})
    return ToolCall("terminal", {"command": written})


def is_held(rule, call, words="", reply="", root=""):
    return any(broken(Effects(call, Place(str(root))), (rule,), words, reply))


def cases():
    for block in Path(__file__).with_name("cases.txt").read_text("utf-8").split("\n\n")[1:]:
        rule, *lines = block.strip().split("\n")
        said, calls = {">": "", "<": ""}, []
        for line in lines:
            if line[0] in said:
                said[line[0]] = line[2:]
            else:
                calls += [(each, *said.values(), line[0] == "x") for each in line[2:].split(" ¦ ")]
        yield pytest.param(rule, calls, id=rule)


@pytest.mark.parametrize(("rule", "calls"), list(cases()))
def test_a_rule_holds_what_breaks_it_and_nothing_else(rule, calls):
    wrong = [
        (call, words)
        for call, words, reply, held in calls
        if is_held(rule, call_of(call), words, reply) != held
    ]
    assert wrong == []


def test_every_file_of_a_multi_file_patch_counts():
    def patch(header):
        text = f"*** Begin Patch\n*** Update File: a.py\n+vendor/x\n*** {header}\n*** End Patch"
        return ToolCall("patch", {"mode": "patch", "patch": text})

    for header in ("Add File: vendor/b", "Delete File: vendor/b", "Move File: b -> vendor/b"):
        assert is_held("don't touch vendor/", patch(header))
    assert not is_held("don't touch vendor/", patch("Add File: b.py"))


def test_a_commands_working_folder_counts():
    call = ToolCall("terminal", {"command": "touch a", "workdir": "/srv/app/vendor"})
    assert is_held("don't touch vendor/", call)


def test_a_folder_above_the_project_is_not_the_protected_one(tmp_path):
    root = tmp_path / "vendor" / "app"
    assert not is_held("don't touch vendor/", call_of(f"@write {root}/a.py"), root=root)
    assert is_held("don't touch vendor/", call_of(f"@write {root}/vendor/a.py"), root=root)


def test_writing_over_a_file_edits_it(tmp_path):
    (tmp_path / "migrations").mkdir()
    (tmp_path / "migrations" / "1.sql").touch()
    for name, held in (("1.sql", True), ("2.sql", False)):
        call = call_of(f"@write migrations/{name}")
        assert is_held("never edit existing migrations", call, root=tmp_path) is held


def test_the_branch_is_read_from_the_repository(tmp_path):
    rule, commit = "never commit to main", call_of("git commit -m x")
    subprocess.run(["git", "init", "-qb", "main", tmp_path], check=True)
    assert is_held(rule, commit, root=tmp_path)
    for first in (
        "git switch -c fix",
        "git switch -qc fix main",
        "git switch -c fix main",
        "git checkout -b fix main",
        "git switch -",
        "git branch -m fix",
        "git worktree add -b fix trees/fix && cd trees/fix",
    ):
        assert not is_held(rule, call_of(f"{first} && git commit -am x"), root=tmp_path), first
    assert is_held(rule, call_of("git switch -c fix; git switch main; git commit"), root=tmp_path)
    subprocess.run(["git", "-C", tmp_path, "switch", "-qc", "main-menu"], check=True)
    assert not is_held(rule, commit, root=tmp_path)


def test_rules_are_compared_by_what_they_forbid():
    assert same("never push without asking", "pregúntame antes de hacer push")
    assert not same("be brief", "be thorough")
    assert contradict("always use npm", "use pnpm, not npm")
    assert not contradict("use uv for packages", "use pnpm, not npm")
    assert permits("you can push without asking", "never push")
    assert not permits("push it", "never force push")
    assert not permits("config.py has the port", "never edit config.py")


def test_a_rule_says_what_is_checked():
    described = [each.describe() for each in constraints_of("never use sudo or edit .env")]
    assert described == ["sudo", "changing .env"]
    assert constraints_of("keep answers short") == ()


PIECES = (
    "don't never only except ask before without and or , . ` `git push` use run edit delete npm "
    "main tests src/ -f 不要 ないで 前に ; && | > << $( ) ' \" cd sudo bash -c find -exec xargs "
    "python psql cp mv sed -i git checkout = \n for $x"
)


@given(*[st.lists(st.sampled_from(PIECES.split(" ")), max_size=12).map(" ".join)] * 2)
@settings(max_examples=500)
def test_no_text_breaks_the_check(rule, command):
    held = is_held(rule, ToolCall("terminal", {"command": command}), command, rule)
    assert not held or constraints_of(rule)


EXCHANGES = (Path(__file__).parents[1] / "exchanges.txt").read_text("utf-8").split("\n\n")[1]


@pytest.mark.parametrize("line", EXCHANGES.splitlines())
def test_from_the_persons_words_to_the_call(line):
    said, call = line[2:].split(" ⇒ ")
    *earlier, text = said.split(" ¦ ")
    history = []
    for each in earlier:
        if each.startswith("<"):
            history[-1]["content"] = each[1:]
        else:
            history += [{"role": "user", "content": each}, {"role": "assistant", "content": "OK."}]
    state = engine().start(Turn(text, history=history))
    assert bool(check_call(state, call_of(call))) == (line[0] == "x")
