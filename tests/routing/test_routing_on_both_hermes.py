"""Newer Hermes renames some tools, and hides others behind `tool_search`."""

import pytest

from hermes_attune.formats.calls import is_held, read_call
from hermes_attune.formats.requests import compact
from hermes_attune.formats.toolsets import BRIDGE
from hermes_attune.hermes.probe.scratch import extends
from hermes_attune.hermes.probe.wire import folded_tools
from hermes_attune.routing.cost import ledger
from hermes_attune.routing.fold.manuals import HINT
from rig.hermes import NEWER

pytestmark = pytest.mark.both_hermes

REQUESTS = {
    "remind me at 8 tomorrow to call the dentist": ("cronjob", "cronjob_manage"),
    "make a todo list for the release": ("todo", "todo_list"),
    "what did we discuss last week about the database?": ("session_search", "session_search"),
}


def hint_for(hermes, text):
    hermes.chat(text, chat_id=f"{hermes.chat_id}{len(hermes.requests)}")
    return hermes.last_note.partition(HINT)[2].partition(".")[0]


def test_a_hint_names_a_tool_as_it_is_listed_and_leaves_a_deferred_one_to_hermes(hermes):
    hermes.chat("hello")
    hermes.set(routing={"mode": "hint", "confidence_threshold": 0.3})
    if NEWER:
        assert [hint_for(hermes, text) for text in REQUESTS] == ["", "", ""]
        hermes.configure({"tools": {"tool_search": {"defer": []}}})
        hint_for(hermes, "hello")
    assert [hint_for(hermes, text) for text in REQUESTS] == [
        names[NEWER] for names in REQUESTS.values()
    ]


def test_the_first_hint_of_an_install_names_only_what_is_listed(hermes):
    hermes.set(routing={"mode": "hint", "confidence_threshold": 0.3})
    assert hint_for(hermes, next(iter(REQUESTS))) == ("" if NEWER else "cronjob")


def test_folding_shrinks_the_list_holds_a_first_call_and_keeps_the_prefix(hermes):
    hermes.chat("hello", chat_id=hermes.chat_id + "1")
    hermes.set(routing={"mode": "narrow", "fallback": "fold"})
    hermes.script([("skill_manage", {})], [("skill_manage", {})])
    hermes.chat("hello")
    whole, short, _, last = hermes.requests
    assert len(compact(short["tools"])) < 0.7 * len(compact(whole["tools"]))
    assert "skill_manage" in folded_tools(short) and BRIDGE.isdisjoint(folded_tools(short))
    results = [each["content"] for each in last["messages"] if each["role"] == "tool"]
    assert list(map(is_held, results)) == [True, False]
    assert extends(last, short)


@pytest.mark.newer_hermes
def test_a_deferred_call_counts_as_a_call_of_its_own_toolset(hermes):
    hermes.script([("tool_call", {"calls": [{"name": "todo_list", "arguments": {}}]})])
    hermes.chat("read notes.txt")
    *_, call, result = hermes.requests[-1]["messages"]
    assert "todos" in result["content"]
    assert read_call(call["tool_calls"][0]).name == "todo_list"
    assert [each.toolset for each in ledger.summary(hermes.profile().store, 0).misses] == ["todo"]
