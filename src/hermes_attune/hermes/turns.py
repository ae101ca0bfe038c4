"""Working out from Hermes' hook arguments who wrote a turn, and where."""

import os
import sys
import threading
from collections.abc import Mapping
from typing import Any

from ..speaker import LOCAL_PLATFORMS
from ..text.history import text_of
from ..turn import Turn
from . import guarded


def build_turn(hook: Mapping[str, Any]) -> Turn:
    platform = platform_of(hook)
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
        cwd=_working_directory(),
    )


def platform_of(hook: Mapping[str, Any]) -> str:
    """Hermes' platform, but `review`, `kanban` or `background` for such work."""
    if is_review_fork():
        return "review"
    platform = str(hook.get("platform") or "").lower()
    if platform in LOCAL_PLATFORMS and os.environ.get("HERMES_KANBAN_TASK"):
        return "kanban"
    # Hermes does not say which chat started a /background task, so no mute could apply to it.
    if platform not in LOCAL_PLATFORMS and str(hook.get("session_id")).startswith("bg_"):
        return "background"
    return platform


def is_review_fork() -> bool:
    """A fork carries its parent's session id and platform."""
    return threading.current_thread().name.startswith("bg-review") or bool(
        guarded.call("tools.skill_provenance", "is_background_review")
    )


def true_chat_type(platform: str, chat_id: str, claimed: str) -> str:
    """Slack's group messages and ntfy's topics claim to be one-to-one."""
    if claimed == "dm" and (platform == "ntfy" or (platform == "slack" and chat_id[:1] != "D")):
        return "group"
    return claimed


def _chat_of(platform: str, chat_id: str, sender_id: str) -> tuple[str, bool]:
    """The chat's type, and whether several people share this conversation.

    Hermes' session key is `agent:PROFILE:PLATFORM:TYPE:CHAT[:THREAD][:PERSON]`, and it is the
    one fact that stays right for a message that was queued.
    """
    _, found, rest = _session_variable("KEY").partition(f":{platform}:")
    if not found:
        return "", False
    claimed, _, rest = rest.partition(":")
    chat_type = true_chat_type(platform, chat_id, claimed)
    if chat_type == "dm":
        return chat_type, False
    rest = rest.removeprefix(chat_id)
    if thread_id := _session_variable("THREAD_ID"):
        rest = rest.removeprefix(f":{thread_id}")
    return chat_type, claimed == "dm" or not (rest and sender_id)


def _session_variable(name: str) -> str:
    variable = f"HERMES_SESSION_{name}"
    return str(guarded.call("gateway.session_context", "get_session_env", variable) or "")


def _working_directory() -> str:
    if "agent.runtime_cwd" in sys.modules and (
        directory := guarded.call("agent.runtime_cwd", "resolve_agent_cwd")
    ):
        return str(directory)
    try:
        return os.environ.get("TERMINAL_CWD") or os.getcwd()  # noqa: PTH109
    except OSError:
        return ""
