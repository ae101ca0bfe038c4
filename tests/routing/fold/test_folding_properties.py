"""What holds for every tool, list and order of calls."""

import copy
import json

import pytest
from folding_kit import entry, toolbox_of
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from hermes_attune.core.tool import Tool
from hermes_attune.formats import requests
from hermes_attune.formats.calls import is_held
from hermes_attune.formats.notes import NOTE
from hermes_attune.routing.fold.folding import MAX_MANUAL_CHARS, first_sentence, fold
from hermes_attune.routing.fold.holding import Gate
from hermes_attune.routing.fold.manuals import Manual, find_additions, held_answer
from hermes_attune.routing.fold.plan import expected_tools
from hermes_attune.routing.fold.toolbox import CORE, Toolbox, recognise
from hermes_attune.routing.fold.turn_router import fold_entries
from hermes_attune.routing.predict.prediction import Prediction
from hermes_attune.settings.routing import RoutingSettings
from hermes_attune.text.note import wrap

LONG = "Does things. " + "And more. " * 80
# Parameters may be named like the keywords that folding removes.
KEYS = st.sampled_from(["description", "title", "default", "properties", "type", "a"])
PROSE = st.text(min_size=1, max_size=30).map(lambda text: f"<{text}>")
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 3) | st.sampled_from(["", "a"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)


def described(schemas):
    notes = st.fixed_dictionaries({}, optional={"description": PROSE, "title": PROSE})
    return st.builds(lambda schema, more: schema | more, schemas, notes)


SCHEMAS = st.recursive(
    described(
        st.sampled_from([{"type": "string"}, {"type": "integer", "minimum": 2, "default": 2}, {}])
        | st.lists(VALUES, min_size=1, max_size=2).map(lambda values: {"enum": values})
    ),
    lambda inner: described(
        inner.map(lambda each: {"type": "array", "items": each})
        | st.lists(inner, min_size=1, max_size=2).map(lambda each: {"anyOf": each})
        | st.fixed_dictionaries(
            {
                "properties": st.dictionaries(KEYS, inner, max_size=3),
                "required": st.lists(KEYS, max_size=1),
                "additionalProperties": st.booleans(),
            }
        )
    ),
    max_leaves=5,
)
SHAPES = [
    lambda n, d, s: {
        "type": "function",
        "function": {"name": n, "description": d, "parameters": s},
    },
    lambda n, d, s: {
        "type": "function",
        "name": n,
        "description": d,
        "strict": False,
        "parameters": s,
    },
    lambda n, d, s: {"name": n, "description": d, "input_schema": s, "cache_control": {}},
    lambda n, d, s: {"toolSpec": {"name": n, "description": d, "inputSchema": {"json": s}}},
]
NOT_FUNCTIONS = [{"type": "web_search"}, {"cachePoint": {"type": "default"}}, {"function": None}, 7]


def descriptions(schema):
    yield schema.get("description", "")
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    for each in [*inner, *([schema["items"]] if "items" in schema else [])]:
        yield from descriptions(each)


@given(SCHEMAS, st.lists(VALUES, min_size=4, max_size=4))
def test_folding_accepts_the_same_arguments_and_loses_no_description(schema, arguments):
    before = copy.deepcopy(schema)
    folded = fold(Tool("tool", LONG, schema))
    whole, short = map(Draft202012Validator, (schema, folded.short.input_schema))
    assert list(map(whole.is_valid, arguments)) == list(map(short.is_valid, arguments))
    assert all(text in folded.manual.text for text in (LONG.strip(), *descriptions(schema)))
    assert not any(descriptions(folded.short.input_schema))
    assert schema == before


@settings(max_examples=30)
@given(
    st.sampled_from(SHAPES),
    st.lists(
        st.tuples(st.sampled_from(["clarify", "tool_call", "a", "b", "mcp__s__t"]), SCHEMAS),
        max_size=5,
    ),
    st.lists(st.sampled_from(NOT_FUNCTIONS), max_size=2),
)
def test_a_folded_list_has_the_same_tools_in_the_same_order(shape, tools, others):
    entries = [*others, *(shape(name, LONG, schema) for name, schema in tools)]
    before = json.dumps(entries)
    toolbox, again = Toolbox.of(entries), Toolbox.of(json.loads(before))
    short = fold_entries(entries, toolbox, toolbox.folds)
    assert json.dumps(entries) == before
    assert json.dumps(short) == json.dumps(fold_entries(entries, again, again.folds))
    assert short[: len(others)] == others
    for (name, _), old, new in zip(
        tools, entries[len(others) :], short[len(others) :], strict=True
    ):
        assert (requests.read_entry(new).name, new.keys()) == (name, old.keys())
        repeated = [each for each, _ in tools].count(name) > 1
        assert (new == old) is (name in CORE or repeated)
        assert len(requests.compact(new)) <= len(requests.compact(old))


@given(st.text(min_size=1) | st.sampled_from(['Gives "error" or "FAILED".', "a] [b\u202e"]))
def test_any_manual_arrives_whole_and_is_found_again(body):
    manual = Manual("tool", body * 20)
    note, answer = wrap(["A nudge.", manual.for_note]), held_answer("tool", [manual])
    assert NOTE.findall(f"hi\n\n{note}") == [note]
    assert "\u202e" not in note
    assert '"error"' not in answer[:500].lower() and '"failed"' not in answer[:500].lower()
    for message in ({"role": "user", "content": note}, {"role": "tool", "content": answer}):
        assert find_additions({"messages": [message]}).has(manual)
        assert not find_additions({"messages": [message]}).has(Manual("tool", body * 21))


@given(
    st.lists(
        st.lists(st.sampled_from(["a", "b", "mcp__s__x", "mcp__s__y", "compress"]), max_size=3)
    )
)
def test_a_tool_runs_exactly_when_the_request_had_its_manual(steps):
    folds = toolbox_of(a=900, b=900, mcp__s__x=900, mcp__s__y=900).folds
    gate, messages = Gate(), []
    for calls in steps:
        sent = "".join(message["content"] for message in messages)
        gate.open_request(folds, find_additions({"messages": messages}))
        if "compress" in calls:
            messages.clear()
            continue
        for name in calls:
            answer = gate.hold(name)
            assert (answer is None) is (folds[name].manual.text in sent)
            messages.append({"role": "tool", "content": answer or "done"})
        assert "".join(m["content"] for m in messages).count("tool a, edition") <= 1


def test_a_manual_that_was_cut_or_only_quoted_does_not_count():
    manual = toolbox_of(a=3_000).folds["a"].manual
    answer = held_answer("a", [manual])
    for role, text in [
        ("tool", answer[:1_500]),
        ("tool", f"{answer[:500]}…{answer[-500:]}"),
        ("tool", json.dumps({"page": answer})),
        ("assistant", answer),
    ]:
        assert not find_additions({"messages": [{"role": role, "content": text}]}).has(manual)


def test_a_held_answer_is_found_inside_hermes_warning(hermes):
    manual = toolbox_of(mcp__s__x=900).folds["mcp__s__x"].manual
    message = hermes.execute(
        "from agent.tool_dispatch_helpers import make_tool_result_message as make\n"
        f"result = make('mcp__s__x', {held_answer('mcp__s__x', [manual])!r}, 'c1')"
    )
    assert message["content"].startswith("<untrusted")
    assert is_held(message["content"])
    assert find_additions({"messages": [message]}).has(manual)


def test_one_hold_brings_a_small_toolset_and_not_a_large_one():
    for chars, manuals in ((900, 3), (5_000, 1)):
        gate = Gate()
        folds = toolbox_of(mcp__s__x=chars, mcp__s__y=chars, mcp__s__z=chars, other=900).folds
        gate.open_request(folds, find_additions({"messages": []}))
        assert gate.hold("mcp__s__x").count("End of manual") == manuals


def test_tools_that_save_little_or_cannot_travel_stay_whole():
    toolbox = toolbox_of(
        small=200, huge=MAX_MANUAL_CHARS + 99, process=900, fine=900, **{"a]": 900}
    )
    assert list(toolbox.folds) == ["fine"]


def test_a_small_tool_folds_only_with_a_toolset_that_is_held_once():
    assert list(toolbox_of(skills_list=200, skill_manage=4_000).folds) == ["skill_manage"]
    assert list(toolbox_of(mcp__s__small=200, mcp__s__big=7_000).folds) == ["mcp__s__big"]
    assert len(toolbox_of(mcp__s__small=200, mcp__s__big=900).folds) == 2


@pytest.mark.parametrize(
    ("prediction", "expected"),
    [
        (Prediction(("cronjob",), 0.9, ("cronjob",)), ["cronjob"]),
        (Prediction(("cronjob",), 0.6, ("cronjob",)), []),
        (Prediction(("skills",), 0.9, ("skill_view", "skill_manage")), ["skill_view"]),
        (Prediction(("skills",), 0.9, ("skill_manage",)), ["skill_view", "skill_manage"]),
        (Prediction(("web", "cronjob"), 0.9, ("web_search",), {"cronjob": 0.05}), []),
        (Prediction((), 0.1, ("mcp__s__x",)), ["mcp__s__x"]),
        (Prediction((), 0.6, ("mcp__s__x",)), []),
        (Prediction((), 0.9, ()), []),
    ],
)
def test_which_tools_a_prediction_points_at(prediction, expected):
    toolbox = toolbox_of(cronjob=900, skill_view=900, skill_manage=900, mcp__s__x=900)
    assert expected_tools(prediction, toolbox, RoutingSettings()) == expected


def test_pins_name_tools_toolsets_and_servers():
    toolbox = toolbox_of(delegate_task=900, cronjob_manage=900, mcp__git_hub__issues=900, a=900)
    assert list(toolbox.folds_except(["Delegation", "cronjob", "git-hub"])) == ["a"]


def test_a_list_edited_in_place_is_read_again():
    entries = [entry("a")]
    before = recognise(entries)
    entries[0]["function"]["description"] += " New."
    assert recognise(entries).folds["a"].manual != before.folds["a"].manual


@pytest.mark.parametrize(
    ("description", "summary"),
    [
        ("Reads a file, e.g. notes.txt, aloud. Then more.", "Reads a file, e.g. notes.txt, aloud."),
        ("Manage jobs and queues\n\nUse it so.", "Manage jobs and queues"),
        ("Send mail to\n  any address. More.", "Send mail to any address."),
        ("在指定的日历中创建一个新的日程。需要权限。", "在指定的日历中创建一个新的日程。"),
        ("# Search\n\nFinds pages by words. More.", "# Search Finds pages by words."),
        ("word " * 99, "word " * 38 + "word…"),
        ("", ""),
    ],
)
def test_first_sentence(description, summary):
    assert first_sentence(description) == summary
