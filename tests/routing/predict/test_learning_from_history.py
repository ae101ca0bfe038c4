"""Reading state.db as Hermes' own code writes it, and `train` and `route` on top of that."""

import json
import random
import uuid

import pytest
from hermes_state import SessionDB

from hermes_attune.cli.train import doctor_checks
from hermes_attune.formats.calls import MANUAL_FIRST
from hermes_attune.formats.state_db import read_conversations
from hermes_attune.routing.learn import learned
from hermes_attune.routing.predict.prediction import predict
from hermes_attune.services.profile import Profile

HABITS = [
    ("how are the penguins {}", "terminal"),
    ("anything from the lighthouse {}", "mcp__mail__inbox"),
    ("explain tides {}", None),
]
FILLERS = ["please", "then", "mate", "for me", "again", "would you"]


@pytest.fixture
def db(home):
    database = SessionDB(home / "state.db")
    yield database
    database.close()


def exchange(text, tool=None, result="ok", arguments="{}"):
    messages = [{"role": "user", "content": text}]
    if tool:
        call = {"id": uuid.uuid4().hex, "function": {"name": tool, "arguments": arguments}}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "content": result, "tool_call_id": call["id"]})
    return [*messages, {"role": "assistant", "content": "Done."}]


def converse(db, messages, source="cli", **session):
    session_id = uuid.uuid4().hex
    db.create_session(session_id, source, **session)
    db.replace_messages(session_id, messages)
    return session_id


def live_by(db, habits, conversations=24, **session):
    chance = random.Random(1)
    for _ in range(conversations):
        turns = (exchange(t.format(chance.choice(FILLERS)), tool) for t, tool in habits * 2)
        converse(db, [message for turn in turns for message in turn], **session)


def read(home):
    return [[(e.typed, e.tools) for e in each.exchanges] for each in read_conversations(home)]


def test_only_calls_that_ran_are_read(db, home):
    wrapped = f'<untrusted_tool_result source="browser_click">\nData.\n\n{MANUAL_FIRST}manual'
    converse(
        db,
        [
            *exchange("a", "cronjob", MANUAL_FIRST + "manual"),
            *exchange("b", "browser_click", wrapped),
            *exchange("c", "read_file", f"a file that quotes {MANUAL_FIRST}"),
            *exchange("d", "tool_call", arguments='{"name": "mcp__mail__inbox"}'),
            *exchange([{"type": "text", "text": '[Replying to: "x"]\n\ne'}]),
        ],
    )
    converse(db, exchange("nightly", "terminal"), source="cron")
    assert read(home) == [
        [("a", ()), ("b", ()), ("c", ("read_file",)), ("d", ("mcp__mail__inbox",)), ("e", ())]
    ]


def test_copies_made_by_branching_and_compression_count_once(db, home):
    opening, middle, last = exchange("a", "todo"), exchange("b"), exchange("c", "patch")
    parent = converse(db, [*opening, *middle, *last])
    converse(db, [*opening, *middle, *exchange("d")], parent_session_id=parent)
    summary = {"role": "user", "content": "[CONTEXT COMPACTION — REFERENCE ONLY] …"}
    db.archive_and_compact(parent, [*opening, summary, *last])
    for message in (*exchange("e"), *exchange("e")):
        db.append_message(parent, **message)
    assert [[text for text, _ in each] for each in read(home)] == [list("abcee"), ["d"]]


def test_train_adopts_a_better_model_and_undo_goes_back(db, home, command):
    live_by(db, HABITS)
    shipped = predict("how are the penguins", (), home=home)
    assert "terminal" not in shipped.toolsets[:1]

    assert "would be adopted" in command("train", "--dry-run")[1]
    assert predict("how are the penguins", (), home=home) == shipped

    assert "Adopted" in command("train")[1]
    assert json.loads(command("route", "how are the penguins")[1])["category"] == "terminal"
    assert predict("anything from the lighthouse", (), home=home).tools[0] == "mcp__mail__inbox"
    assert predict("remind me at 5 to stretch", (), home=home).toolsets[0] == "cronjob"
    assert "pengu" not in learned.model_path(home).read_text()
    assert "Not adopted" in command("train")[1]

    assert "shipped model is in use" in command("train", "--undo")[1]
    assert predict("how are the penguins", (), home=home) == shipped
    assert "Nothing to undo" in command("train", "--undo")[1]


def test_habits_that_have_ended_are_not_adopted(db, home, command):
    live_by(db, HABITS, conversations=18)
    live_by(db, [(text, None) for text, _ in HABITS], conversations=6)
    assert "Not adopted" in command("train")[1]
    assert not learned.model_path(home).exists()


def test_undo_returns_to_the_earlier_learned_model(home, command):
    earlier, later = (learned.Learned(["none"], [bias], {}) for bias in (1.0, 2.0))
    learned.adopt(home, earlier)
    learned.adopt(home, later)
    assert "earlier learned model" in command("train", "--undo")[1]
    assert learned.in_use(home) == earlier


def test_only_owners_teach_and_forget_erases_it(db, home, command, configure):
    live_by(db, HABITS, source="telegram", user_id="7", chat_type="dm")
    live_by(db, HABITS, conversations=4, source="telegram", user_id="7", chat_type="group")
    assert "messages: 0" in command("train")[1]
    configure(owners=["telegram:7"])
    assert "Fitted on 108 earlier messages, scored on 36" in command("train")[1]
    assert learned.in_use(home)
    command("forget", "--person", "telegram:7")
    assert not learned.model_path(home).exists()


@pytest.mark.parametrize(
    ("platform", "chat", "messages"), [("slack", "D1", 6), ("slack", "G1", 0), ("ntfy", "topic", 0)]
)
def test_a_group_that_claims_to_be_direct_teaches_nothing(
    db, command, configure, platform, chat, messages
):
    live_by(db, HABITS, 1, source=platform, user_id="7", chat_id=chat, chat_type="dm")
    configure(owners=[f"{platform}:7"])
    assert f"messages: {messages}," in command("train")[1]


def test_a_missing_or_damaged_history_is_named(home, command):
    assert "Too little history" in command("train")[1]
    assert not (home / "state.db").exists()
    (home / "state.db").write_text("not a database " * 20)
    code, output = command("train")
    assert code == 1
    assert "cannot read Hermes' history" in output


@pytest.mark.parametrize(
    "content",
    ["", "[]", '{"format": 1, "labels": ["none"], "bias": [NaN], "weights": {}, "doubt": {}}'],
)
def test_a_damaged_model_gives_way_to_the_shipped_one(home, content):
    learned.model_path(home).parent.mkdir(parents=True)
    learned.model_path(home).write_text(content)
    assert predict("run the tests", (), home=home) == predict("run the tests", ())
    (check,) = doctor_checks(Profile.at(home))
    assert check.status == "warn"


def test_route_prints_the_prediction_and_the_mode(command, configure):
    configure(routing={"mode": "narrow"})
    answer = json.loads(command("route", "search X for trending Base coins")[1])
    assert answer.pop("top_k")[0] == {"category": "x_search", "confidence": answer["confidence"]}
    assert answer.pop("confidence") > 0.72
    assert answer == {"category": "x_search", "enabled_toolsets": ["x_search"], "mode": "narrow"}
    escaped = "明早八点提醒我开会".encode().decode("ascii", "surrogateescape")  # an ASCII locale
    assert json.loads(command("route", escaped)[1])["category"] == "cronjob"
    assert command("route", " ") == (1, "hermes attune route: the message is empty\n")


def test_a_real_turn_is_read_without_its_held_call(hermes):
    hermes.set(routing={"mode": "narrow", "fallback": "fold"})
    hermes.script([("session_search", {"query": "tides"})], [("terminal", {"command": "echo hi"})])
    hermes.say("hello")
    assert any(MANUAL_FIRST in str(each["content"]) for each in hermes.requests[-1]["messages"])
    (ours,) = (c for c in read_conversations(hermes.home) if c.session_id == hermes.session)
    assert [(each.text, each.tools) for each in ours.exchanges] == [("hello", ("terminal",))]
    assert len(ours.exchanges[0].steps) == 3
