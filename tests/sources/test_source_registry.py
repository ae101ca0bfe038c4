"""Registering, polling and caching, with sources that import nothing of ours."""

import asyncio
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from hermes_attune import Attune, ContextSource, Turn
from hermes_attune.core.alert import Alert
from hermes_attune.formats.transcript import Transcript
from hermes_attune.services.context import TurnContext
from hermes_attune.sources.protocol import BuiltInSource
from rig.conversing import GUEST, Gauge, answered, eventually


class Plain:
    """The four members of the protocol, and nothing else."""

    name = "plain"
    poll_interval = 600.0

    async def poll(self) -> str | None:
        return "the kettle is on"

    async def on_signals(self, signals: dict[str, bool]) -> str | None:
        if signals["frustration"] and not signals["urgency"] and not signals["debugging"]:
            return "the last deploy failed"
        return None


def test_a_source_with_only_the_four_members_works(converse):
    assert isinstance(Plain(), ContextSource)
    chat = converse(Plain())
    assert "\nplain (data): the kettle is on\n" in chat.say()
    note = chat.say("#frustration")
    assert "plain (data, for this message): the last deploy failed" in note
    assert "kettle" not in note
    assert chat.say() == ""
    assert "plain" not in chat.say("#frustration")


def test_only_news_is_sent_and_a_change_back_is_news(converse):
    gauge = Gauge(poll_interval=60)
    chat, notes = converse(gauge), []
    for gauge.text in ("level 1", "level 1", "level 2", "level 1"):
        notes.append(chat.say(after=61).rpartition(": ")[2].partition("\n")[0])
    assert notes == ["level 1", "", "level 2", "level 1"]


def test_a_fact_is_sent_again_once_compression_removed_it(converse):
    chat = converse(Gauge(poll_interval=600))
    chat.say()
    chat.history = [{"role": "user", "content": "summary"}, {"role": "assistant", "content": "ok"}]
    assert "level 1" in chat.say()


def test_an_on_demand_source_is_called_only_when_asked_and_then_always_sent(converse):
    gauge = Gauge(topics=["tides"])
    chat = converse(gauge)
    assert (chat.say(), chat.say("#trains"), gauge.calls) == ("", "", 0)
    assert "level 1" in chat.say("#tides")
    assert "level 1" in chat.say("#tides")
    assert gauge.calls == 1


def test_the_cache_survives_a_restart_until_its_ttl(converse):
    chat = converse(Gauge(topics=["tides"], ttl=100))
    chat.say("#tides")
    chat.restart([Gauge(text="level 2", topics=["tides"], ttl=100)])
    assert "level 1" in chat.say("#tides", after=99)
    assert "level 2" in chat.say("#tides", after=2)


def test_a_fetch_that_may_read_the_message_is_not_reused_for_another(converse):
    async def fetch(turn, topics):
        return f"you said {turn.text} about {sorted(topics)}"

    chat = converse(SimpleNamespace(name="echo", fetch=fetch))
    assert "you said one #tides about ('tides')" in chat.say("one #tides")
    assert "you said two #tides" in chat.say("two #tides")


def test_polls_go_on_between_turns_and_stop_when_closed():
    gauge = Gauge(name="ticker", poll_interval=0.01)
    attune = Attune(sources=[gauge])
    attune.prepare(Turn("ok"))
    eventually(lambda: gauge.calls >= 4)
    attune.close()
    eventually(lambda: all(each.name != "attune-ticker" for each in threading.enumerate()))


def test_the_default_path_loads_no_event_loop_or_http_client():
    script = """
import sys
from hermes_attune import Attune, Turn
assert "Local time" in Attune().prepare(Turn("ok")).note
print([name for name in ("asyncio", "httpx", "psutil") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_a_source_keeps_one_event_loop(converse):
    loops = []

    async def note_loop(*_):
        loops.append(asyncio.get_running_loop())

    source = SimpleNamespace(name="one", poll_interval=60, poll=note_loop, on_signals=note_loop)
    chat = converse(source)
    chat.say("#tides")
    chat.say("#trains")
    assert len(loops) == 3
    assert len(set(loops)) == 1


def test_plain_functions_and_structured_answers_are_taken(converse):
    source = SimpleNamespace(name="sync", poll_interval=60, poll=lambda: {"open": 2})
    assert 'sync (data): ("open": 2)' in converse(source).say()


def test_asked_sources_share_the_budget(converse):
    gauges = [Gauge(name=name, text=name * 3_000, topics=["tides"]) for name in "abcd"]
    note = converse(*gauges).say("#tides")
    assert len(note) <= 2_000
    assert all(f"{name} (data): {name * 200}" in note for name in "abcd")


def test_the_same_sentence_from_two_sources_is_sent_once(converse):
    long, short = "High tide is at ten past four today.", "2 open"
    texts = {"a": long, "b": long, "c": short, "d": short}
    note = converse(*(Gauge(*pair, poll_interval=60) for pair in texts.items())).say()
    assert (note.count(long), note.count(short)) == (1, 2)


def context_of(chat, **who):
    turn = Turn("", now=chat.now, **who)
    return TurnContext(chat.engine.unprepared(turn), turn, "", "", Transcript(), deadline=0)


def test_a_warmed_topic_is_answered_from_the_cache(converse):
    gauge = Gauge(topics=["tides"])
    chat = converse(gauge, asked_wait_s=0)
    chat.engine.sources.warm(context_of(chat, **GUEST), ["tides"])
    chat.engine.sources.warm(context_of(chat), ["trains"])
    assert not answered(chat, "gauge")
    chat.engine.sources.warm(context_of(chat), ["tides"])
    eventually(lambda: answered(chat, "gauge"))
    assert ("level 1" in chat.say("#tides"), gauge.calls) == (True, 1)


def test_conditions_come_from_a_recent_check_and_only_to_owners(converse):
    chat = converse(Gauge(alerts=lambda now: ["jam"]))
    conditions = chat.engine.sources.conditions
    assert conditions(context_of(chat)) == []
    chat.engine.sources.check_alerts("local", chat.now)
    assert [alert.text for alert in conditions(context_of(chat))] == ["jam"]
    assert conditions(context_of(chat, **GUEST)) == []
    chat.now += 600
    assert conditions(context_of(chat)) == []


def test_each_directory_has_its_own_answer_and_a_tick_checks_the_latest(converse):
    class Here(BuiltInSource):
        name, poll_interval = "here", 600

        def poll(self, directory):
            return f"in {directory}"

        def alerts(self, now, directory):
            return [Alert("k", directory)]

    chat = converse(Here())
    chat.settings["proactive"] = {"enabled": True}
    chat.set()
    assert all(f"in {each}" in chat.say(cwd=each) for each in ("one", "two", "one"))
    assert chat.engine.sources.check_alerts("local", chat.now) == {"here": [Alert("k", "one")]}


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ([Plain], "pass an instance"),
        ([object()], "give it a `name`"),
        ([SimpleNamespace(name="x")], "source x: give it at least one of poll"),
        ([Gauge(poll_interval="often")], "source gauge: `poll_interval` must be a number"),
        ([Gauge(topics=3)], "`topics` must be a list"),
        ([Gauge(), Gauge()], "two sources have this name"),
    ],
)
def test_a_misshapen_source_is_refused_on_registration(sources, message):
    with pytest.raises(ValueError, match=message):
        Attune(sources=sources)
