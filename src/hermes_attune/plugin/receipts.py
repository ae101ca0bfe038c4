"""Showing a turn's receipts exactly once, by whichever way its surface allows.

Most surfaces show the transformed reply. Those that stream drop it, or show it a second time, so
the terminal gets the receipts before the reply, and an editor or API client after it.
"""

import contextlib
from typing import Any

from ..hermes import compat
from ..services.state import TurnState

_STREAMED_PLATFORMS = frozenset({"acp", "api_server"})


class Receipts:
    def __init__(self, state: TurnState) -> None:
        self._lines, self._turn = state.briefing.receipts, state.turn

    def before_reply(self) -> None:
        if self._turn.platform == "cli" and self._streaming_agent():
            _print("\n".join(self._lines))
            self._lines = ()

    def add_to(self, reply: str) -> str:
        lines, self._lines = self._lines, ()
        if not lines or _is_silence(reply):
            return reply
        agent = self._streaming_agent() if self._turn.platform in _STREAMED_PLATFORMS else None
        # Only after the model's own text: a surface that has seen any takes the reply as sent.
        if agent and getattr(agent, "_current_streamed_assistant_text", ""):
            if unsaid := [line for line in lines if line not in reply]:
                agent.stream_delta_callback("\n\n" + "\n".join(unsaid))
            return reply
        # A model that has seen receipts in its history may write the same one itself.
        own = "\n".join(line for line in reply.split("\n") if line.strip() not in lines)
        return "\n".join([*lines, "", own.lstrip("\n")]).rstrip()

    def _streaming_agent(self) -> Any:
        agent = compat.agent_of(self._turn.turn_id)
        return agent if getattr(agent, "stream_delta_callback", None) else None


def _print(text: str) -> None:
    with contextlib.suppress(OSError, ValueError):  # a closed or narrow console must cost no note
        try:
            print(text, flush=True)
        except UnicodeEncodeError:
            print(text.replace("↳", "->").encode("ascii", "replace").decode(), flush=True)


def _is_silence(reply: str) -> bool:
    """The gateway sends nothing for a bare NO_REPLY, but would send it under a receipt."""
    return len(reply) < 64 and compat.is_intentional_silence_response(reply)
