"""Sending the record of failed attempts, once, when the request no longer shows them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..core.briefing import Contribution, Item, Priority
from ..core.calls import ToolCall
from ..formats.requests import Request, messages_of, user_texts, with_appended
from ..formats.transcript import Exchange
from ..services.context import TurnContext
from ..services.state import SessionState, TurnState
from ..text.note import wrap


class _Memory:
    def __init__(self, _: SessionState) -> None:
        self.unsolved = False
        self.added: dict[tuple[int, int], str] = {}
        """By the position and hash of the message that carries it."""


class AttemptReminder:
    """Compaction can strike within a turn. What is added then goes into every later request too."""

    def __init__(self, state: TurnState) -> None:
        self._state, self._opening, self._messages = state, "", 0
        self._lines: dict[str, list[str]] = {}

    @property
    def has_record(self) -> bool:
        return bool(self._lines)

    def start(
        self, context: TurnContext, outcome_of: Callable[[Exchange, str], str]
    ) -> Contribution | None:
        signals, memory = context.signals, self._state.session.part(_Memory)
        opens = len(context.transcript) < 2 and signals.topics.keys() & {"debugging", "recall"}
        due = memory.unsolved or opens or "persists" in signals.pushback
        if not due or context.speaker.shared or not context.settings.context_sources.attempts:
            return None
        from .attempts import read_attempts

        self._opening, self._lines = read_attempts(context, outcome_of)
        self._messages, memory.unsolved = len(context.turn.history), bool(self._lines)
        sent = [*context.transcript.notes, *memory.added.values()]
        text = self._record(sent, context.turn.history) if self._lines else ""
        return Contribution([Item("failed attempts", text, Priority.ASKED)]) if text else None

    def before_request(self, request: Request, session_id: str, model: str) -> Request:
        added = self._state.sessions.of(session_id).part(_Memory).added
        if not (added or self._lines):
            return request
        places = {(at, hash(text)): text for at, text in user_texts(request)}
        gone = [added.pop(place) for place in added.keys() - places]
        before, self._messages = self._messages, len(messages_of(request))
        compacted, sent = gone or self._messages < before, [*places.values(), *added.values()]
        if compacted and places and (text := self._record(sent, messages_of(request))):
            added.setdefault(max(places), wrap([text]))
        return with_appended(request, {at: text for (at, _), text in added.items()})

    def after_request(self, usage: Mapping[str, Any] | None) -> None: ...

    def check_call(self, call: ToolCall) -> None: ...

    def after_call(self, call: ToolCall) -> None: ...

    def _record(self, notes: list[str], messages: Sequence[object]) -> str:
        sent, shown = "\n".join(notes), str(messages)
        due = [
            line
            for line, marks in self._lines.items()
            if line not in sent and not all(mark in shown for mark in marks)
        ]
        lead = f"Already tried for {self._opening}, and reported as failed (data):"
        return "\n".join([lead, *due]) if due else ""
