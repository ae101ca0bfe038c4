"""Rules inside real Hermes: said once, then compacted, delegated, undone and met again."""

import json

import pytest

from rig.hermes import REPLY, user_texts

pytestmark = pytest.mark.both_hermes

LASTING, TASK = "never use npm", "leave the migrations alone"
LOOK = [("terminal", {"command": "echo looking"})]


def times(words, request):
    return json.dumps(request["messages"]).count(words)


def test_a_lasting_rule_is_sent_once_in_the_next_conversation_and_holds_a_call(hermes):
    assert "↳ Rule kept" in hermes.say(f"{LASTING}, and {TASK}")
    assert LASTING not in hermes.last_note
    hermes.script([("terminal", {"command": "npm run nothing"})])
    hermes.say("set the project up", session=hermes.session + "b")
    assert LASTING in hermes.last_note
    assert TASK not in hermes.last_note
    assert LASTING in hermes.requests[-1]["messages"][-1]["content"]
    why = hermes.run("attune", "why").stdout
    assert "rules: 1 in force, 1 sent" in why
    assert f'held a call to terminal, for "{LASTING}"' in why
    hermes.say("thanks", session=hermes.session + "b")
    assert LASTING not in hermes.last_note


@pytest.mark.parametrize("in_place", [True, False])
def test_compaction_within_a_turn_brings_a_rule_back_and_the_prefix_holds(hermes, in_place):
    hermes.configure({"compression": {"in_place": in_place}})
    for number in range(15):
        hermes.say(TASK if number == 3 else f"part {number}: " + "lorem ipsum " * 2000)
    hermes.script(413, LOOK)
    hermes.say("go on")
    hermes.say("and the rest")
    refused, compacted, same_turn, next_turn = hermes.requests[-4:]
    assert len(compacted["messages"]) < len(refused["messages"])
    assert TASK not in user_texts(compacted)
    assert [times(TASK, each) for each in (compacted, same_turn, next_turn)] == [1, 1, 1]
    for earlier, later in ((compacted, same_turn), (same_turn, next_turn)):
        assert user_texts(later)[: len(user_texts(earlier))] == user_texts(earlier)


def test_a_subagent_is_told_the_rules_and_held_to_them(hermes):
    goal = "tidy the schema"
    write = [("write_file", {"path": "migrations/2.sql", "content": "select 1;"})]
    hermes.say(TASK)

    def answer(body):
        if not body.get("tools") or body["messages"][-1]["role"] == "tool":
            return REPLY
        return write if goal in user_texts(body)[0] else [("delegate_task", {"goal": goal})]

    hermes.model.answer = answer
    hermes.say("hand the clean-up to a subagent")
    hermes.execute(
        "import time\nfrom tools import async_delegation as jobs\n"
        "while jobs.active_count(): time.sleep(0.05)"
    )
    first, second = [each for each in hermes.requests if goal in user_texts(each)[0]]
    assert TASK in user_texts(first)[0]
    assert TASK in second["messages"][-1]["content"]
    assert not (hermes.cwd / "migrations").exists()


def test_undo_retry_and_new_in_a_chat(hermes):
    def listed():
        return str(hermes.chat("/attune rules"))

    hermes.configure({"approvals": {"destructive_slash_confirm": False}})
    hermes.chat("hello")
    hermes.chat(LASTING)
    hermes.chat("/retry")
    assert listed().count(LASTING) == 1
    hermes.chat("/undo")
    assert LASTING not in listed()

    hermes.chat(f"{LASTING}, and {TASK}")
    assert "Rule ended" in str(hermes.chat("you can use npm again"))
    hermes.chat("/undo")
    hermes.chat("/new")
    hermes.chat("hello again")
    assert LASTING in hermes.last_note
    assert TASK not in hermes.last_note

    hermes.chat("hello all", chat_type="group", chat_id="-7")
    assert LASTING not in hermes.last_message
    assert LASTING not in str(hermes.chat("/attune rules", chat_type="group", chat_id="-7"))
