"""Tools that are known only by their descriptions, live or from a file."""

import json

import pytest

from hermes_attune.core.tool import Tool
from hermes_attune.formats.transcript import Transcript
from hermes_attune.routing.predict import explanation
from hermes_attune.routing.predict.prediction import predict

OTHERS = (
    Tool("mcp__pay__createRefund", "Return money to a buyer."),
    Tool("mcp__pay__list_disputes", "Open disputes."),
    Tool("mcp__maps__w1", "根据城市名称查询天气"),
    Tool("mcp__desk__lookup", "", {"properties": {"id": {"description": "Helpdesk ticket id"}}}),
    Tool("mcp__house__set", "Control a smart device."),
    Tool("mcp__post__send_email", "Send a message through Gmail.", {"properties": "broken"}),
)
LIVE = (Tool("cronjob_manage"), Tool("terminal"), *OTHERS)


def jsonl(tools):
    return "".join(json.dumps(vars(tool), ensure_ascii=False) + "\n" for tool in tools)


@pytest.fixture
def explain(command, tmp_path):
    def run(catalog, text, history=()):
        (tmp_path / "tools.jsonl").write_bytes(catalog)
        (tmp_path / "in.jsonl").write_text(json.dumps({"text": text, "history": history}))
        return command(
            "explain", "--jsonl", tmp_path / "in.jsonl", "--tools", tmp_path / "tools.jsonl"
        )

    return run


@pytest.mark.parametrize(
    ("text", "tool"),
    [
        ("she was refunded twice", "mcp__pay__createRefund"),
        ("will it rain in Leeds", "mcp__maps__w1"),
        ("открой тикет 42", "mcp__desk__lookup"),
        ("where are we with OPS-142", "mcp__desk__lookup"),
        ("it's freezing in the bedroom", "mcp__house__set"),
        ("get this to ola@example.org", "mcp__post__send_email"),
    ],
)
def test_a_tool_is_found_across_word_forms_languages_and_fields(text, tool):
    assert predict(text, (), tools=OTHERS).tools[0] == tool


def test_only_live_names_are_given_and_a_renamed_built_in_keeps_its_place():
    prediction = predict("remind me at five", (), tools=LIVE)
    assert prediction.tools[0] == "cronjob_manage"
    assert set(prediction.tools) <= {tool.name for tool in LIVE}


def test_a_follow_up_finds_the_tool_that_was_offered():
    history = [{"role": "assistant", "content": "Shall I refund the payment?"}]
    assert (
        predict("yes please", Transcript(history), tools=OTHERS).tools[0]
        == "mcp__pay__createRefund"
    )


def test_small_talk_names_no_tool():
    assert predict("hello, how are you?", (), tools=LIVE).tools == ()


def test_a_matching_tool_lowers_the_confidence_in_no_tool():
    text = "what is a refund or a chargeback dispute"
    assert predict(text, (), tools=LIVE).confidence < predict(text, ()).confidence


def test_a_sibling_follows_the_tool_that_matched():
    assert "mcp__pay__list_disputes" in predict("refund order 7", (), tools=OTHERS).tools


def test_each_step_of_a_request_gets_a_tool(explain):
    charts = [Tool(f"chart_{letter}", "Draw a chart.") for letter in "abcdefghijklmno"]
    mail = Tool("deliver", "Hands text to a person, for instance by email, and awaits nothing.")
    _, output = explain(jsonl([*charts, mail]).encode(), "draw a chart and email it")
    assert "deliver" in json.loads(output)["route"]["tools"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_explain_ranks_a_file_alone_however_it_was_saved(explain, encoding):
    saved = jsonl(OTHERS).replace('"name"', '"Name"').replace("input_schema", "inputSchema")
    _, output = explain(saved.replace("\n", "\r\n\r\n").encode(encoding), "open ticket 42")
    route = json.loads(output)["route"]
    assert (route["category"], route["toolsets"]) == (None, [])
    assert route["tools"][0] == "mcp__desk__lookup"


def test_a_name_that_two_servers_share_is_given_once(explain):
    _, output = explain(jsonl([Tool("read_file", "Read a file.")] * 2).encode(), "read the file")
    assert json.loads(output)["route"]["tools"] == ["read_file"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "has no tools"),
        ('{"name": "a"}\n{"name": ', "line 2: not JSON"),
        ('["a"]', 'line 1: needs a "name"'),
        ('{"description": "x"}', 'needs a "name"'),
        ('{"name": "a", "description": 3}', "must be a string"),
        ('{"name": "a", "input_schema": [1]}', "must be an object"),
        ('{"name": "a"}\n' * (explanation.MAX_TOOLS + 1), "over the limit of 20,000 tools"),
    ],
    ids=range(7),
)
def test_a_bad_catalog_is_refused_with_its_cause(explain, content, cause):
    code, output = explain(content.encode(), "hi")
    assert code == 1
    assert cause in output
