"""Finding the agent behind a turn.

Hooks are told neither whether the reply is streamed nor which tools the agent was given. Hermes'
turn functions hold both in their `agent` and `turn_id` variables, so those are read from the
stack. Callers fall back on the settings when a Hermes has no such frame.
"""

import sys
from collections.abc import Iterator
from contextvars import ContextVar
from types import FrameType
from typing import Any

from ..core.turn import Turn

current_turn: ContextVar[tuple[str, str]] = ContextVar("attune_turn", default=("", "cli"))
"""The id and platform of the turn being prepared, for the threads that it starts."""


def enter(turn: Turn) -> None:
    current_turn.set((turn.turn_id, turn.platform))


def agent_of(turn_id: str) -> Any:
    """None if it cannot be found. Any thread is searched, as newer Hermes runs hooks on workers."""
    if not turn_id:
        return None
    for frame in sys._current_frames().values():
        for found_id, agent in _turns_below(frame):
            if found_id == turn_id:
                return agent
    return None


def turn_on_this_thread() -> str:
    return next((turn_id for turn_id, _ in _turns_below(sys._getframe())), "")


def _turns_below(frame: FrameType | None) -> Iterator[tuple[str, Any]]:
    while frame is not None:
        code = frame.f_code
        in_hermes = str(frame.f_globals.get("__name__")).startswith("agent.")
        if in_hermes and {"agent", "turn_id"} <= {*code.co_varnames, *code.co_cellvars}:
            variables = frame.f_locals
            if isinstance(variables.get("turn_id"), str) and "agent" in variables:
                yield variables["turn_id"], variables["agent"]
        frame = frame.f_back
