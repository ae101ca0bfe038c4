"""Rules in seven languages against calls that break them, and against near misses."""

from pathlib import Path

import pytest

from hermes_attune.core.calls import ToolCall
from hermes_attune.rules.checking.constraints import (
    broken,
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
