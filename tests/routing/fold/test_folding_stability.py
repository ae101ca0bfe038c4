"""One conversation, one tool list, whatever happens to it. In real Hermes."""

import pytest
from folding_kit import FOLD, SEARCH, distinct_lists, folded, results

from hermes_attune.formats.calls import is_held
from hermes_attune.hermes.probe.stand_in import REPLY

# A plan that differs from the one that any later message would be given.
OPENING = "what did we say about kombucha in our earlier conversations?"


@pytest.fixture
def begun(hermes):
    hermes.set(routing={**FOLD, "pinned": ["session_search"]})
    hermes.say(OPENING)
    hermes.set(routing={"pinned": []})
    assert "todo" in folded(hermes.requests[0])
    return hermes


def assert_one_list(hermes, requests):
    assert len(hermes.requests) >= requests
    assert len(distinct_lists(hermes.requests)) == 1


def compress(hermes, in_place):
    """Returns the session's id afterwards."""
    for number in range(4):
        hermes.say(f"Tell me about item {number}. " + "It has many parts. " * 300)
    return hermes.execute(
        f"agent = agents[{hermes.session!r}]; agent.compression_in_place = {in_place}\n"
        "squeezer = agent.context_compressor\n"
        "squeezer.protect_first_n, squeezer.protect_last_n = 0, 2\n"
        "squeezer.tail_token_budget = 200\n"
        f"before = histories[{hermes.session!r}]\n"
        "after, _ = agent._compress_context(before, None, force=True)\n"
        "assert len(after) < len(before)\n"
        f"histories[{hermes.session!r}] = after; result = agent.session_id"
    )


def test_the_list_and_the_manuals_survive_a_restart(fresh_hermes):
    hermes = fresh_hermes
    hermes.set(routing={**FOLD, "pinned": ["todo"]})
    hermes.say("hello")
    hermes.script([("execute_code", {"code": "print(1)"})])
    hermes.say("go on")
    hermes.restart()
    hermes.set(routing={"pinned": []})
    hermes.script([("execute_code", {"code": "print(6 * 7)"})])
    hermes.say(OPENING)
    assert_one_list(hermes, 5)
    assert "Manual of the tool session_search" in hermes.last_note
    first, second = results(hermes.requests[-1])
    assert is_held(first)
    assert "42" in second


def test_earlier_messages_keep_their_bytes(hermes):
    hermes.set(routing=FOLD)
    hermes.script([("todo", {})], [("todo", {})])
    for text in ("hello", OPENING, "thanks"):
        hermes.say(text)
    assert_one_list(hermes, 5)
    for before, after in zip(hermes.requests, hermes.requests[1:], strict=False):
        assert after["messages"][: len(before["messages"])] == before["messages"]


@pytest.mark.parametrize("in_place", [True, False])
def test_compression_keeps_the_list_and_a_lost_manual_comes_again(hermes, in_place):
    hermes.set(routing={**FOLD, "pinned": ["todo"]})
    hermes.script(SEARCH, SEARCH)
    hermes.say("hello")
    hermes.set(routing={"pinned": []})
    assert (compress(hermes, in_place) == hermes.session) is in_place
    hermes.script(SEARCH, SEARCH)
    hermes.say("go on")
    assert list(map(is_held, results(hermes.requests[-1]))) == [True, False]
    assert_one_list(hermes, 10)


def test_a_branch_inherits_the_list_and_a_new_conversation_does_not(hermes):
    hermes.set(routing={**FOLD, "pinned": ["todo"]})
    hermes.chat("hello")
    hermes.set(routing={"pinned": []})
    hermes.chat("/branch")
    hermes.chat("remind me every morning at 8 to take my pills")
    assert_one_list(hermes, 2)
    assert (
        len({event.session_id for event in hermes.profile().store.events("routing.request")}) == 2
    )
    hermes.chat("hello", chat_id=hermes.chat_id + "1")
    assert "todo" in folded(hermes.requests[-1])


def test_a_review_fork_inherits_the_list(begun):
    begun.execute(
        f"agent = agents[{begun.session!r}]\n"
        f"agent._spawn_background_review(list(histories[{begun.session!r}]), review_skills=True)\n"
        "[each.join(60) for each in threading.enumerate() if each.name == 'bg-review']"
    )
    assert_one_list(begun, 2)


def test_forgetting_in_mid_conversation_keeps_the_list_under_nobodys_name(begun):
    store = begun.profile().store
    assert store.scan("routing:plan:")
    store.forget("local")
    assert not store.events("routing.request")
    begun.say("go on")
    assert_one_list(begun, 2)
    assert [row[1:3] for row in store.scan("routing:plan:")] == [("", "")]


def test_a_locked_store_keeps_the_list_and_still_holds(hermes):
    hermes.set(routing=FOLD)
    with hermes.profile().store.transaction():
        hermes.script(SEARCH, SEARCH)
        hermes.say("hello")
        hermes.say("go on")
    hermes.say("thanks")
    assert list(map(is_held, results(hermes.requests[-1]))) == [True, False]
    assert_one_list(hermes, 5)
    assert len(hermes.profile().store.events("routing.request")) == 5


def test_muting_keeps_the_list(hermes):
    hermes.set(routing=FOLD)
    for text in ("hello", "/attune mute", "go on"):
        hermes.chat(text)
    assert folded(hermes.requests[-1])
    assert_one_list(hermes, 2)


def test_a_conversation_that_began_whole_stays_whole(hermes):
    hermes.say("hello")
    hermes.set(routing=FOLD)
    hermes.say("hello again")
    assert_one_list(hermes, 2)


def test_a_new_conversation_that_brings_a_history_is_folded(hermes):
    hermes.set(routing=FOLD)
    examples = [{"role": "user", "content": "ping"}, {"role": "assistant", "content": "pong"}]
    assert hermes.say("hello", prefill_messages=examples) == REPLY
    assert folded(hermes.requests[-1])


def test_leaving_narrow_unfolds_at_once(begun):
    begun.set(routing={"mode": "observe"})
    begun.script([("todo", {})])
    begun.say("go on")
    assert not folded(begun.requests[-1])
    assert not is_held(results(begun.requests[-1])[0])


def test_the_list_survives_forget_a_restart_and_a_resume(begun):
    begun.profile().store.forget()
    begun.restart()
    begun.say("go on")
    assert_one_list(begun, 2)


@pytest.mark.parametrize("routing", [{"mode": "narow"}, {"mode": None}])
def test_a_mode_that_is_wrong_or_missing_unfolds_nothing(begun, routing):
    begun.set(routing=routing)
    begun.say("go on")
    assert_one_list(begun, 2)
