"""A conversation with the engine, on a clock that the test moves."""

import threading
import time
from datetime import UTC, datetime

from hermes_attune import Turn
from hermes_attune.core.host import Host
from hermes_attune.engine.prepare import Engine
from hermes_attune.services.profile import Profile
from hermes_attune.settings import parse_settings
from hermes_attune.store import Store

NOON = datetime(2026, 3, 10, 12, tzinfo=UTC).timestamp()
OWNER = {"platform": "telegram", "sender_id": "1", "chat_id": "11", "chat_type": "dm"}
GUEST = {"platform": "telegram", "sender_id": "2", "chat_id": "22", "chat_type": "dm"}
GROUP = OWNER | {"chat_id": "-5", "chat_type": "group"}
# `#word` fires the topic or state of that name, so that no test here depends on the detector.
_TOPICS = ("tides", "trains", "recall", "debugging", "study", "writing", "planning", "review")
_STATES = ("frustration", "urgency")
_SIGNALS = {
    "topics": {name: [f"#{name}"] for name in _TOPICS},
    "custom": {name: {"patterns": [f"#{name}"], "nudge": "Be brief."} for name in _STATES},
}


class Conversation:
    """Waits are long unless a test shortens them, so that a busy machine changes no result."""

    def __init__(self, home, sources=(), *, zone="UTC", tools=None, **context_sources):
        self.now, self.history, self.session = NOON, [], "now"
        self._host = Host(home, tools=tools, timezone=lambda: zone)
        self.settings = {
            "owners": ["telegram:1", "telegram:3"],
            "routing": {"mode": "off"},
            "signals": _SIGNALS,
            "context_sources": {"time": False, "asked_wait_s": 10, "unasked_wait_s": 10},
        }
        self.set(**context_sources)
        self._start(sources)

    def set(self, **context_sources):
        self.settings["context_sources"] |= context_sources
        self._parsed = parse_settings(self.settings)
        assert not self._parsed.problems

    def restart(self, sources=()):
        self.engine.close()
        self._start(sources)

    def start_over(self, session="next"):
        self.history, self.session = [], session

    def say(self, text="ok", *, after=0, live=True, **who):
        """Returns the note."""
        self.now += after
        turn = Turn(text, history=self.history, session_id=self.session, now=self.now, **who)
        briefing = self.engine.start(turn, live=live).briefing
        self.dropped = briefing.dropped
        assert "sources" not in self.dropped, self.dropped
        sent = {"role": "user", "content": text, "api_content": f"{text}\n\n{briefing.note}"}
        self.history = [*self.history, sent, {"role": "assistant", "content": "Done."}]
        return briefing.note

    def _start(self, sources):
        store = Store(self._host.home / "attune" / "attune.db", lambda: self.now)
        self.profile = Profile(lambda: self._parsed, store, self._host)
        self.engine = Engine(self.profile, sources)


class Gauge:
    """Says `text`, or raises it, once `gate` is open."""

    poll_interval = 0

    def __init__(self, name="gauge", text="level 1", **attributes):
        self.name, self.text, self.calls = name, text, 0
        self.gate = threading.Event()
        self.gate.set()
        vars(self).update(attributes)

    async def poll(self):
        self.calls += 1
        self.gate.wait(60)
        if isinstance(self.text, BaseException):
            raise self.text
        return self.text


def answered(chat, name):
    """Whether a call of this source has ended."""
    return any(":slow:" not in key for key, *_ in chat.profile.store.scan(f"source:{name}:"))


def missing(note):
    """The sources that a note, which says nothing else, says could not be read."""
    _, line, _ = note.split("\n")
    return line.removeprefix("Could not be read for this message: ").partition(".")[0]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
