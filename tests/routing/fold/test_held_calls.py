"""Held calls and manuals, in real Hermes."""

import json

import pytest
from folding_kit import FOLD, SEARCH, TODO, distinct_lists, folded, middleware, results

from hermes_attune.formats import requests
from hermes_attune.formats.calls import is_held
from hermes_attune.formats.state_db import read_conversations
from hermes_attune.hermes.probe.stand_in import REPLY
from hermes_attune.routing.cost import ledger
from hermes_attune.routing.fold.manuals import OPENING, copies_in, find_additions, held_answer
from hermes_attune.routing.fold.toolbox import Toolbox
from hermes_attune.routing.fold.turn_router import fold_entries
from hermes_attune.store import journal

LIST_JOBS = [("cronjob", {"action": "list"})]


@pytest.fixture(autouse=True)
def narrow(hermes):
    hermes.set(routing=FOLD)


def test_neither_of_two_parallel_creates_runs(hermes):
    create = {"action": "create", "schedule": "30m"}
    creates = [("cronjob", {**create, "prompt": prompt}) for prompt in ("water", "stretch")]
    hermes.script(creates, LIST_JOBS)
    hermes.chat("hello")
    first, second, listed = results(hermes.requests[-1])
    assert is_held(first) and is_held(second)
    assert (first + second).count(OPENING) == 1
    assert json.loads(listed)["success"]
    assert "water" not in listed and "stretch" not in listed


def test_calls_that_hermes_runs_on_threads_are_held_too_and_core_siblings_run(hermes):
    (hermes.cwd / "fact.txt").write_text("owls hoot", encoding="utf-8")
    searches = [("session_search", {"query": word}) for word in ("tea", "rye", "oak")]
    hermes.script([*searches, ("read_file", {"path": "fact.txt"})])
    hermes.say("hello")
    *held, read = results(hermes.requests[-1])
    assert list(map(is_held, held)) == [True] * 3
    assert "".join(held).count(OPENING) == 1
    assert "owls hoot" in read


def test_a_call_from_inside_execute_code_runs(hermes):
    """Hermes lets scripts call only core tools, so a folded one is allowed in for this test."""
    sandbox = "import tools.code_execution_tool as c"
    allowed = "c.SANDBOX_ALLOWED_TOOLS"
    hermes.execute(f"{sandbox}; c.kept = {allowed}; {allowed} |= {{'skill_manage'}}")
    arguments = {"action": "delete", "name": "no-such"}
    code = f"import hermes_tools; print(hermes_tools._call('skill_manage', {arguments}))"
    hermes.script(*[[("execute_code", {"code": code})]] * 2)
    try:
        hermes.say("hello")
    finally:
        hermes.execute(f"{sandbox}; {allowed} = c.kept")
    held, output = results(hermes.requests[-1])
    assert "skill_manage" in folded(hermes.requests[-1])
    assert is_held(held)
    assert "no-such" in output and "not found" in output


def test_a_held_call_is_no_failure_and_no_use_of_the_tool(hermes):
    hermes.script(TODO)
    assert hermes.say("hello") == REPLY
    (answer,) = results(hermes.requests[-1])
    verdict = hermes.execute(
        f"from agent.display import _detect_tool_failure as f; result = f('todo', {answer!r})[0]"
    )
    assert is_held(answer) and verdict is False
    misses = ledger.summary(hermes.profile().store, 0).misses
    assert misses == (ledger.Misses("todo", turns=0, missed=0, held=1),)
    (past,) = (
        each for each in read_conversations(hermes.home) if each.session_id == hermes.session
    )
    assert past.exchanges[0].tools == ()


def test_a_tool_is_held_once_a_conversation_and_in_no_other(hermes):
    for session, expected in (("a", [True, False]), ("a", [False, False]), ("b", [True, False])):
        hermes.script(TODO, TODO)
        hermes.say("hello", session=hermes.session + session)
        assert list(map(is_held, results(hermes.requests[-1])[-2:])) == expected


def test_holding_cannot_loop_when_another_plugin_cuts_results(hermes):
    with middleware(
        hermes, "tool_execution", "lambda args, next_call, **_: next_call(args)[:60]", 0
    ):
        hermes.script(TODO, TODO, TODO)
        hermes.say("hello")
    assert list(map(is_held, results(hermes.requests[-1]))) == [True, False, False]


def test_undo_takes_the_manual_away(hermes):
    hermes.chat("hello")
    hermes.script(TODO, TODO)
    hermes.chat("go on")
    hermes.configure({"approvals": {"destructive_slash_confirm": False}})
    hermes.chat("/undo")
    hermes.script(TODO)
    hermes.chat("carry on")
    assert list(map(is_held, results(hermes.requests[-1]))) == [True]


def test_an_accepted_offer_brings_the_manual_in_the_note_outside_the_budget(hermes):
    hermes.set(budget_chars=0)
    hermes.script("Shall I set a reminder for tomorrow at 9?", LIST_JOBS)
    hermes.chat("hello")
    hermes.chat("yes do it")
    assert "cronjob" in folded(hermes.requests[-1])
    assert [copy.tool for copy in copies_in(hermes.last_note)] == ["cronjob"]
    assert len(hermes.last_note) < 10_000
    assert json.loads(results(hermes.requests[-1])[0])["success"]
    hermes.chat("remind me every morning at 8 to take my pills")
    assert OPENING not in hermes.last_note
    assert len(distinct_lists(hermes.requests)) == 1


def test_a_manual_from_a_held_call_is_not_sent_again_in_a_note(hermes):
    hermes.script(LIST_JOBS)
    hermes.chat("hello")
    hermes.chat("remind me every morning at 8 to take my pills")
    assert journal.page(hermes.profile().store, 1)[0].details["route"]["category"] == "cronjob"
    assert OPENING not in hermes.last_note


def test_a_detail_supplied_later_predicts_the_web(hermes):
    hermes.script("Where?")
    hermes.say("weather tomorrow?")
    hermes.say("Leeds")
    assert "web" in journal.page(hermes.profile().store, 1)[0].details["route"]["toolsets"]


@pytest.mark.parametrize("api_mode", ["anthropic_messages", "codex_responses"])
def test_other_api_shapes(hermes, api_mode):
    hermes.script(SEARCH, SEARCH)
    hermes.say("hello", api_mode=api_mode)
    assert "session_search" in folded(hermes.requests[0])
    hermes.script(SEARCH)
    hermes.say("go on")
    assert list(map(is_held, results(hermes.requests[-1]))) == [True, False, False]
    assert len(distinct_lists(hermes.requests)) == 1
    summary = ledger.summary(hermes.profile().store, 0)
    assert summary.usage.cache_read_tokens == 5 * 60


@pytest.mark.parametrize(
    "build",
    [
        "from agent.bedrock_adapter import build_converse_kwargs as b; result = b('claude', M, T)",
        "from agent.anthropic_adapter import build_anthropic_kwargs as b\n"
        "result = b('claude-sonnet-4', M, T, 99, None, is_oauth=True)",
    ],
    ids=["bedrock", "oauth"],
)
def test_shapes_that_need_an_account_fold_as_hermes_builds_them(hermes, build):
    hermes.set(routing={"mode": "off"})
    hermes.say("hello")
    tools = hermes.requests[0]["tools"]
    plain = Toolbox.of(tools)
    answer = held_answer("todo", [plain.folds["todo"].manual])
    call = {"id": "c1", "type": "function", "function": {"name": "todo", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "hello"},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": answer},
    ]
    request = hermes.execute(f"M, T = {messages!r}, {tools!r}\n{build}")
    entries = requests.entries_of(request)
    toolbox = Toolbox.of(entries)
    assert toolbox.folds.keys() == plain.folds.keys()
    short = requests.with_entries(request, fold_entries(entries, toolbox, toolbox.folds))
    assert {name.removeprefix("mcp__") for name in folded(short)} == plain.folds.keys()
    assert [each.keys() for each in requests.entries_of(short)] == [each.keys() for each in entries]
    found = find_additions(request)
    assert [name for name, each in toolbox.folds.items() if found.has(each.manual)] == ["todo"]
