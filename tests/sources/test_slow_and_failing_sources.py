"""A source that is late, hangs or fails costs the turn as little as it can."""

import asyncio
import concurrent.futures
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from hermes_attune import Attune, Turn
from hermes_attune.core.errors import SourceError
from hermes_attune.sources.runtime import calls, collect
from hermes_attune.sources.runtime.fetch import Fetcher
from rig.conversing import GUEST, OWNER, Gauge, answered, eventually, missing


def test_sources_are_called_at_the_same_time(converse):
    barrier = threading.Barrier(20)

    def source(number):
        async def poll():
            barrier.wait(30)
            return f"reading {number}"

        return SimpleNamespace(name=f"s{number}", poll_interval=60, poll=poll)

    assert converse(*map(source, range(20))).say().count("reading") == 20


def test_a_hung_source_holds_up_neither_the_turn_nor_the_others(converse):
    hung = Gauge(name="hung", poll_interval=600)
    hung.gate.clear()
    chat = converse(hung, Gauge(topics=["tides"]), unasked_wait_s=0.01)
    assert "gauge (data): level 1" in chat.say("#tides")
    assert chat.dropped["source hung"] == "it did not answer in time"
    chat.say()
    hung.gate.set()
    eventually(lambda: answered(chat, "hung"))
    assert "hung (data): level 1" in chat.say()
    assert hung.calls == 1


def test_a_source_that_hangs_costs_one_wait_until_it_answers_again(converse, monkeypatch):
    waited, hangs = [], True

    def wait(futures, timeout):
        waited.append(timeout)
        return concurrent.futures.wait(futures, 0.05 if hangs else 60)

    async def fetch(turn, topics):
        await asyncio.sleep(60 * hangs)
        return "back"

    monkeypatch.setattr(collect, "wait", wait)
    monkeypatch.setattr(calls, "CALL_TIMEOUT_S", 1)
    source = SimpleNamespace(name="hung", topics=["tides"], fetch=fetch)
    chat = converse(source)
    for attempt in range(3):  # the same call, another, and a retry after each has timed out
        assert {missing(chat.say(f"{n // 2} #tides")) for n in range(3)} == {"hung"}
        eventually(lambda: not chat.engine.sources._poller().fetcher.flights)
        chat.now += 600
        if attempt:
            chat.restart([source])
    assert len(waited) == 1
    hangs = False
    chat.say("#tides")
    eventually(lambda: "back" in chat.say("#tides"))
    eventually(lambda: chat.say("#tides", after=61) and len(waited) > 1)


def test_only_a_source_that_the_message_needs_is_said_to_be_missing(converse):
    down = OSError("down")
    chat = converse(Gauge(text=down, topics=["tides"]), Gauge("polled", down, poll_interval=60))
    assert chat.say() == ""
    assert missing(chat.say("#tides")) == "gauge"
    assert chat.say("#tides", **GUEST) == ""


def test_one_exception_does_not_end_polling(monkeypatch):
    faults, start = [RuntimeError("can't start new thread")], Fetcher.start

    def failing_once(*arguments, **named):
        if faults and threading.current_thread().name == "attune-schedule":
            raise faults.pop()
        return start(*arguments, **named)

    monkeypatch.setattr(Fetcher, "start", failing_once)
    attune = Attune(sources=[gauge := Gauge(poll_interval=0.01)])
    attune.prepare(Turn("ok"))
    eventually(lambda: gauge.calls >= 4 and not faults)
    attune.close()


def test_hung_sources_do_not_hold_up_exit():
    script = """
import asyncio, time
from types import SimpleNamespace as Source
from hermes_attune import Attune, Turn
async def block(): time.sleep(600)
async def hand_off(): await asyncio.to_thread(time.sleep, 600)
polls = [block, hand_off, lambda: time.sleep(600)]
sources = [Source(name=f"s{n}", poll_interval=1, poll=poll) for n, poll in enumerate(polls)]
print(len(Attune(sources=sources).prepare(Turn("ok")).dropped))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (done.stdout.strip(), done.stderr) == (b"3", b"")


def test_a_late_answer_serves_the_next_turn_once_even_after_a_restart(converse):
    gauge = Gauge(topics=["tides"])
    gauge.gate.clear()
    chat = converse(gauge, asked_wait_s=0.01)
    assert missing(chat.say("#tides")) == "gauge"
    gauge.gate.set()
    eventually(lambda: answered(chat, "gauge"))
    chat.restart([gauge])
    assert chat.say(**OWNER) == ""
    assert "gauge (data, for an earlier message): level 1" in chat.say()
    chat.history = []
    assert chat.say() == ""


def test_a_stale_answer_is_served_with_its_age_for_an_hour(converse):
    gauge = Gauge(topics=["tides"])
    chat = converse(gauge)
    chat.say("#tides")
    gauge.text = OSError("no route")
    assert "gauge (data, 12 minutes old): level 1" in chat.say("#tides", after=720)
    assert missing(chat.say("#tides", after=3_600)) == "gauge"
    assert chat.dropped["source gauge"] == "failed: OSError: no route"


def test_a_failing_source_is_tried_ever_less_often_until_it_works(converse):
    gauge = Gauge(text=OSError("down"), topics=["tides"], ttl=0)
    chat, tried_at = converse(gauge), []
    for second in range(0, 110, 5):
        before = gauge.calls
        chat.say("#tides", after=5)
        tried_at += [second] * (gauge.calls - before)
    assert tried_at == [0, 15, 45, 105]
    gauge.text = "back"
    assert "back" in chat.say("#tides", after=120)
    gauge.text = OSError("down")
    chat.say("#tides")
    chat.say("#tides")
    assert chat.dropped["source gauge, fresh answer"].endswith("(next try in 15 seconds)")


def test_a_rate_limit_is_obeyed_across_restarts_and_by_ticks(converse):
    async def alerts(now):
        return ["called"]

    limited = SourceError("slow down", retry_after=3_000)
    chat = converse(Gauge(text=limited, topics=["tides"]))
    chat.say("#tides")
    chat.restart([gauge := Gauge(topics=["tides"], alerts=alerts)])
    assert (missing(chat.say("#tides", after=2_990)), gauge.calls) == ("gauge", 0)
    assert chat.engine.sources.check_alerts("local", chat.now) == {"gauge": None}
    assert "level 1" in chat.say("#tides", after=20)


def test_an_overdue_call_is_cancelled_and_counts_as_a_failure(converse, monkeypatch):
    monkeypatch.setattr(calls, "CALL_TIMEOUT_S", 0.5)
    cancelled = threading.Event()

    async def poll():
        try:
            await asyncio.sleep(60)
        finally:
            cancelled.set()

    chat = converse(SimpleNamespace(name="slow", poll_interval=60, poll=poll))
    chat.say()
    assert chat.dropped["source slow"] == "failed: no answer in 0.5 s"
    assert cancelled.wait(30)


@pytest.mark.parametrize("fault", [SystemExit(1), KeyboardInterrupt(), ValueError("x"), object()])
def test_a_broken_source_is_dropped_alone_and_can_recover(converse, fault):
    broken = Gauge(name="broken", text=fault, topics=["tides"])
    chat = converse(broken, Gauge(topics=["tides"]))
    assert "gauge (data): level 1" in chat.say("#tides")
    assert chat.dropped["source broken"].startswith("failed: ")
    broken.text = "mended"
    assert "mended" in chat.say("#tides", after=16)


def test_sources_work_while_the_store_cannot_be_written(converse, home):
    (home / "attune").write_text("a file where the folder belongs")
    gauge = Gauge(topics=["tides"])
    chat = converse(gauge)
    assert "level 1" in chat.say("#tides")
    assert "level 1" in chat.say("#tides")
    assert gauge.calls == 1
