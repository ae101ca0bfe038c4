"""The modes, and the stability of the list, in real Hermes."""

import json

import pytest
from folding_kit import FOLD, TODO, distinct_lists, folded, middleware, names, plugin_tools, results

from hermes_attune.formats.calls import is_held
from hermes_attune.formats.requests import compact
from hermes_attune.routing.cost import ledger, records
from hermes_attune.routing.fold.manuals import HINT
from hermes_attune.routing.fold.toolbox import CORE

REMINDER = "remind me every morning at 8 to take my pills"


def request_in(hermes, text="hello", options=(), **routing):
    """The first request of a new conversation."""
    hermes.set(routing=routing)
    hermes.say(text, session=f"{hermes.session}-{len(hermes.requests)}", **dict(options))
    return hermes.requests[-1]


def test_observe_changes_no_byte_and_records_the_turn(hermes):
    hermes.set(context_sources={"time": False})
    off = request_in(hermes, "read notes.txt", mode="off")
    store = hermes.profile().store
    assert ledger.summary(store, 0).usage.requests == 0

    hermes.script(TODO)
    request_in(hermes, "read notes.txt", mode="observe")
    assert json.dumps(hermes.requests[1]) == json.dumps(off)
    summary = ledger.summary(store, 0)
    counted = sum(len(json.dumps([r["tools"], r["messages"]])) // 4 for r in hermes.requests[1:])
    assert (summary.usage.requests, summary.usage.input_tokens) == (2, counted)
    assert summary.misses == (ledger.Misses("todo", turns=1, missed=1, held=0),)
    assert summary.saving.net_tokens == 0

    hermes.script([("read_file", {"path": "notes.txt"})])
    request_in(hermes, "read notes.txt", mode="observe")
    _, call = records.calls(store)[-1]
    assert (call.toolset, call.judged, call.predicted) == ("file", True, True)


def test_hint_names_a_listed_tool_once_and_leaves_the_list_alone(hermes):
    hermes.chat("hello")
    hermes.set(routing={"mode": "hint"})
    hermes.chat(REMINDER)
    assert f"{HINT}cronjob." in hermes.last_note
    hermes.chat(REMINDER)
    assert HINT not in hermes.last_note
    assert len(distinct_lists(hermes.requests)) == 1
    assert ledger.summary(hermes.profile().store, 0).saving.net_tokens < 0


def test_hint_does_not_name_a_tool_that_the_agent_lacks(hermes):
    hermes.set(routing={"mode": "hint"})
    hermes.say("hello", enabled_toolsets=["file"])
    hermes.say(REMINDER)
    assert HINT not in hermes.last_note


def test_narrow_keeps_every_tool_in_its_place_and_halves_the_list(hermes):
    hermes.chat("hello")
    hermes.set(routing=FOLD)
    hermes.chat("hello", chat_id=hermes.chat_id + "1")
    whole, short = hermes.requests
    assert names(short) == names(whole)
    assert folded(short) >= {"cronjob", "delegate_task", "session_search", "skill_manage"}
    assert not folded(short) & CORE
    for before, after in zip(whole["tools"], short["tools"], strict=True):
        assert before == after or after["function"]["name"] in folded(short)
    assert len(compact(short["tools"]).encode()) <= 0.5 * len(compact(whole["tools"]).encode())


@pytest.mark.parametrize(
    ("threshold", "fallback", "folds"),
    [(1, "full_surface", False), (1, "fold", True), (0.5, "full_surface", True)],
)
def test_the_fallback_decides_only_under_the_threshold(hermes, threshold, fallback, folds):
    routing = {"mode": "narrow", "fallback": fallback, "confidence_threshold": threshold}
    assert bool(folded(request_in(hermes, "tell me a joke about owls", **routing))) is folds


def test_a_tool_predicted_on_the_first_turn_stays_whole_and_runs_at_once(hermes):
    hermes.set(routing={"mode": "narrow"})
    hermes.script([("cronjob", {"action": "list"})])
    hermes.chat("明早八点提醒我开会")
    assert "cronjob" not in folded(hermes.requests[0])
    assert "delegate_task" in folded(hermes.requests[0])
    assert json.loads(results(hermes.requests[-1])[0])["success"]


@pytest.mark.parametrize("pin", ["my_tool", "My-Tool"])
def test_clarify_and_pinned_tools_keep_their_full_schema(hermes, pin):
    with plugin_tools(hermes, "my_tool", "other_tool") as toolsets:
        request = request_in(hermes, options={"enabled_toolsets": toolsets}, pinned=[pin], **FOLD)
    assert {"my_tool", "clarify"} <= set(names(request))
    assert folded(request) == {"other_tool", "todo"}


def test_the_bridge_of_tool_search_is_intact(hermes):
    hermes.configure({"tools": {"tool_search": {"enabled": "on"}}})
    with plugin_tools(hermes, "my_tool") as toolsets:
        options = {"enabled_toolsets": toolsets}
        whole = request_in(hermes, options=options, mode="observe")
        hermes.script([("tool_call", {"name": "my_tool", "arguments": {}})])
        short = request_in(hermes, options=options, **FOLD)
    bridge = [each for each in whole["tools"] if each["function"]["name"].startswith("tool_")]
    assert len(bridge) == 3
    assert all(each in short["tools"] for each in bridge)
    assert folded(short) == {"todo"}
    assert results(short) == ['"it ran"']


@pytest.mark.parametrize(
    ("kind", "position", "function"),
    [
        ("llm_request", 0, "lambda request, **_: {'request': REVERSED}"),
        ("llm_execution", 0, "lambda request, next_call, **_: next_call(REVERSED)"),
        ("llm_execution", 99, "lambda request, next_call, **_: next_call(REVERSED)"),
    ],
)
def test_folding_composes_with_other_middleware(hermes, kind, position, function):
    alone = request_in(hermes, **FOLD)
    function = function.replace("REVERSED", "{**request, 'tools': request['tools'][::-1]}")
    with middleware(hermes, kind, function, position):
        hermes.script(TODO)
        beside = request_in(hermes, **FOLD)
    assert beside["tools"] == alone["tools"][::-1]
    assert is_held(results(beside)[0])


@pytest.mark.parametrize("platform", ["cron", "subagent"])
def test_automated_turns_are_folded_only_on_request(hermes, platform):
    options = {"platform": platform}
    assert not folded(request_in(hermes, options=options, **FOLD))
    assert folded(request_in(hermes, options=options, fold_automated=True, fallback="full_surface"))


def test_an_error_sends_the_request_unchanged_and_holds_nothing(hermes):
    whole = request_in(hermes, mode="off")
    module = "from hermes_attune.routing.fold import turn_router as t"
    hermes.execute(f"{module}; t.kept, t.fold_entries = t.fold_entries, lambda *_: 1 / 0")
    try:
        hermes.script(TODO)
        request = request_in(hermes, **FOLD)
    finally:
        hermes.execute(f"{module}; t.fold_entries = t.kept")
    assert request["tools"] == whole["tools"]
    assert json.loads(results(request)[0])["todos"] == []
