import json

import pytest
from agent.tool_dispatch_helpers import _maybe_wrap_untrusted
from hermes_state import SessionDB

from hermes_attune import Attune, Turn
from hermes_attune.formats.state_db import read_conversations
from hermes_attune.formats.transcript import Transcript
from hermes_attune.routing.fold.manuals import held_answer

LONG = "the service gave no answer at all"


def job(*calls):
    """One exchange, from each call's name, arguments and result. Results come in reverse."""
    entries = [
        {"id": f"c{n}", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for n, (name, arguments, _) in enumerate(calls)
    ]
    results = [
        {"role": "tool", "tool_call_id": f"c{n}", "content": _maybe_wrap_untrusted(name, result)}
        for n, (name, _, result) in enumerate(calls)
    ]
    return [
        {"role": "user", "content": "do it"},
        {"role": "assistant", "content": None, "tool_calls": entries},
        *reversed(results),
        {"role": "assistant", "content": "Done."},
    ]


@pytest.mark.parametrize("tool", ["terminal", "web_extract", "mcp__docs__find"])
@pytest.mark.parametrize(
    ("result", "status"),
    [
        ({"error": {"message": LONG}}, "failed"),
        ({"error": LONG}, "failed"),
        ({"output": LONG, "exit_code": 2}, "failed"),
        ({"success": False, "detail": LONG}, "failed"),
        (f"Error executing tool: {LONG}", "failed"),
        ({"output": f"Error: {LONG}", "exit_code": 0, "error": None}, "ok"),
        ({"result": [{"error": LONG}]}, "ok"),
        (held_answer("it", []), "held"),
    ],
)
def test_a_result_has_one_status_however_hermes_wraps_it(tool, result, status):
    text = result if isinstance(result, str) else json.dumps(result)
    (call,) = Transcript(job((tool, {}, text)))[0].calls
    assert (call.status, call.result) == (status, text)


def test_live_history_and_the_database_read_alike(home):
    messages = job(
        ("terminal", {"command": "make"}, '{"exit_code": 2}'),
        ("tool_call", {"name": "cronjob", "arguments": {"action": "list"}}, "{}"),
    )
    database = SessionDB(home / "state.db")
    database.create_session("s", "cli")
    for message in messages:
        database.append_message("s", **message)
    database.close()
    ((stored,),) = (each.exchanges for each in read_conversations(home))
    (live,) = Transcript(messages)
    assert [(call.name, call.arguments, call.status) for call in live.calls] == [
        ("terminal", {"command": "make"}, "failed"),
        ("cronjob", {"action": "list"}, "ok"),
    ]
    assert (stored.typed, stored.calls, stored.reply) == (live.typed, live.calls, live.reply)


def test_a_history_that_opens_in_the_middle_of_a_job_keeps_its_results():
    (exchange,) = Transcript([{"role": "tool", "content": '{"exit_code": 1}'}])
    assert (exchange.typed, [call.status for call in exchange.calls]) == ("", ["failed"])


@pytest.mark.parametrize("fence", ["```", "~~~"])
def test_a_long_paste_stays_pasted_and_the_closing_words_count(fence):
    paste = "I am so confused, I do not understand {{the thing that sorts rows}}\n" * 600
    for before in ("", "```\n" + "x = 1\n" * 2_500 + "```\n"):
        text = f"{before}{fence}\n{paste}{fence}\nthis is urgent, I need it in five minutes"
        briefing = Attune().prepare(Turn(text))
        assert (list(briefing.signals), briefing.markers) == (["urgency"], ())


def test_a_call_is_kept_when_the_summary_is_merged_into_its_message():
    messages = job(("patch", {"path": "a.py"}, "{}"))
    messages[1]["content"] = "[CONTEXT COMPACTION] earlier work"
    assert [call.name for call in Transcript(messages)[0].calls] == ["patch"]
