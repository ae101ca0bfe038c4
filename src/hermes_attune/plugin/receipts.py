"""Showing a turn's receipts exactly once, by whichever way its surface allows.

Most surfaces show the transformed reply. The streaming CLI and the API's event streams drop it,
and an editor over ACP would show it after the streamed one, so these get the receipts earlier.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..core.turn import Turn
from ..hermes import compat
from ..hermes.turns import is_review_fork
from ..services.recent import Recent

_STREAMED_PLATFORMS = frozenset({"acp", "api_server"})


class _StreamOpener:
    """Stands in for an agent's stream callback for one turn, and sends `text` first."""

    def __init__(self, agent: Any, text: str) -> None:
        self.sent = False
        self._agent, self._text, self._send = agent, text, agent.stream_delta_callback
        agent.stream_delta_callback = self

    def __call__(self, delta: str | None) -> Any:
        # Not before the model's own text: a surface that has seen any takes the reply as sent.
        if delta and not self.sent:
            self.sent = True
            delta = f"{self._text}\n\n{delta}"
        return self._send(delta)

    def remove(self) -> None:
        if self._agent.stream_delta_callback is self:
            self._agent.stream_delta_callback = self._send


@dataclass
class _Pending:
    lines: Sequence[str]
    platform: str
    opener: _StreamOpener | None = None


class Receipts:
    def __init__(self) -> None:
        self._by_turn: Recent[_Pending] = Recent()
        self._latest_turn: Recent[str] = Recent()
        """By session."""

    def start_turn(self, turn: Turn, receipts: Sequence[str]) -> None:
        earlier = self._by_turn.get(self._latest_turn.get(turn.session_id))
        if earlier and earlier.opener and turn.platform == "acp":
            earlier.opener.remove()  # that turn crashed, and its agent is used again
        self._latest_turn.put(turn.session_id, turn.turn_id)
        if not receipts:
            return
        pending, text = _Pending(receipts, turn.platform), "\n".join(receipts)
        agent = compat.agent_of(turn.turn_id)
        if getattr(agent, "stream_delta_callback", None):
            if turn.platform == "cli":
                _print(text)
                return
            if turn.platform in _STREAMED_PLATFORMS:
                pending.opener = _StreamOpener(agent, text)
        self._by_turn.put(turn.turn_id, pending)

    def add_to(self, reply: str, session_id: str) -> str:
        if is_review_fork():
            return reply
        pending = self._take(compat.turn_on_this_thread() or self._latest_turn.get(session_id))
        if pending is None or _is_silence(reply):
            return reply
        if pending.platform == "acp" and pending.opener and pending.opener.sent:
            return reply
        # A model that has seen receipts in its history may write the same one itself.
        own = "\n".join(line for line in reply.split("\n") if line.strip() not in pending.lines)
        return "\n".join([*pending.lines, "", own.lstrip("\n")]).rstrip()

    def end_turn(self, turn: Turn) -> None:
        self._take(turn.turn_id)

    def _take(self, turn_id: str | None) -> _Pending | None:
        pending = self._by_turn.pop(turn_id)
        if pending and pending.opener:
            pending.opener.remove()
        return pending


def _print(text: str) -> None:
    with contextlib.suppress(OSError, ValueError):  # a closed or narrow console must cost no note
        try:
            print(text, flush=True)
        except UnicodeEncodeError:
            print(text.replace("↳", "->").encode("ascii", "replace").decode(), flush=True)


def _is_silence(reply: str) -> bool:
    """The gateway sends nothing for a bare NO_REPLY, but would send it under a receipt."""
    return len(reply) < 64 and bool(compat.is_intentional_silence_response(reply))
