"""Working out from Hermes' hook arguments who wrote a turn, and where."""

import os
import sys
import threading
from collections.abc import Mapping
from typing import Any

from ..core.speaker import LOCAL_PLATFORMS, REVIEW, is_one_to_one
from ..core.turn import Turn
from ..formats.messages import text_of
from . import compat


def build_turn(hook: Mapping[str, Any]) -> Turn:
    platform = str(hook.get("platform") or "").lower()
    history = hook.get("conversation_history") or []
    if history and history[-1].get("role") == "user":
        history = history[:-1]  # Hermes has already added this message
    sender_id = str(hook.get("sender_id") or "")
    chat_id = chat_type = ""
    shared = False
    if platform not in LOCAL_PLATFORMS:
        chat_id = _session_variable("CHAT_ID")
        chat_type, shared = _chat_of(platform, chat_id, sender_id)
    return Turn(
        text_of(hook.get("user_message")),
        history=history,
        platform=platform,
        sender_id=sender_id,
        chat_id=chat_id,
        chat_type=chat_type,
        shared=shared,
        session_id=str(hook.get("session_id") or ""),
        turn_id=str(hook.get("turn_id") or ""),
        cwd=working_directory(),
    )


def kind_of(hook: Mapping[str, Any]) -> str:
    """Automated work that Hermes runs under a person's platform. Empty for anything else."""
    if is_review_fork():
        return REVIEW
    if str(hook.get("platform")).lower() in LOCAL_PLATFORMS:
        return "kanban" if os.environ.get("HERMES_KANBAN_TASK") else ""
    # Hermes does not say which chat started a /background task, so no mute could apply to it.
    return "background" if str(hook.get("session_id")).startswith("bg_") else ""


def is_review_fork() -> bool:
    """A fork carries its parent's session id and platform."""
    return threading.current_thread().name.startswith("bg-review") or bool(
        compat.is_background_review()
    )


def _chat_of(platform: str, chat_id: str, sender_id: str) -> tuple[str, bool]:
    """The chat's type, and whether several people share this conversation.

    Hermes' session key is `agent:PROFILE:PLATFORM:TYPE:CHAT[:THREAD][:PERSON]`, and it is the
    one fact that stays right for a message that was queued.
    """
    _, found, rest = _session_variable("KEY").partition(f":{platform}:")
    if not found:
        return "", False
    claimed, _, rest = rest.partition(":")
    if claimed == "dm":
        direct = is_one_to_one(platform, chat_id, claimed)
        return claimed if direct else "group", not direct
    rest = rest.removeprefix(chat_id)
    if thread_id := _session_variable("THREAD_ID"):
        rest = rest.removeprefix(f":{thread_id}")
    return claimed, not (rest and sender_id)


def _session_variable(name: str) -> str:
    variable = f"HERMES_SESSION_{name}"
    return str(compat.get_session_env(variable) or "")


def working_directory() -> str:
    if "agent.runtime_cwd" in sys.modules and (directory := compat.resolve_agent_cwd()):
        return str(directory)
    try:
        return os.environ.get("TERMINAL_CWD") or os.getcwd()  # noqa: PTH109
    except OSError:
        return ""
