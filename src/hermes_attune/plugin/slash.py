"""Finding out who sent `/attune`. Hermes gives a command's handler only its arguments."""

import asyncio
import logging
import re
import sys
from collections.abc import Awaitable
from contextvars import ContextVar
from typing import Any

from ..core.speaker import identify
from ..core.turn import Turn
from ..text.safe import describe_error
from . import delivery
from .engines import Engines

_UNKNOWN_SENDER = (
    "attune cannot tell who is asking here, so it did nothing. "
    "Send the command in a direct chat, or run `hermes attune` in a terminal."
)

# Hermes uploads any file whose path it finds in a reply. An invisible joiner hides the path.
_PATH_START = re.compile(r"(?<![/:\w.])(?:/|[A-Za-z]:[/\\])(?=[\w./\\-]*\.\w)")

logger = logging.getLogger(__name__)
_event: ContextVar[Any] = ContextVar("attune_gateway_event", default=None)


class SlashCommand:
    def __init__(self, engines: Engines) -> None:
        self._engines = engines
        self._in_gateway = False

    def note_sender(self, *, event: Any = None, **_: Any) -> None:
        """This runs before Hermes has authorised the sender, so it must do nothing else."""
        self._in_gateway = True
        _event.set(event)

    def handle(self, arguments: str = "") -> str | Awaitable[str]:
        event = _event.get()
        _event.set(None)  # a task started from this one must not inherit the sender
        turn = self._origin(event, arguments)
        if turn is None:
            return _UNKNOWN_SENDER
        if _on_gateway_loop():  # an action may wait on a service, and every chat would wait too
            return asyncio.to_thread(self._reply, turn, event, arguments)
        return self._reply(turn, event, arguments)

    def _reply(self, turn: Turn, event: Any, arguments: str) -> str:
        try:
            reply = self._answer(turn, event, arguments)
        except Exception as error:
            # Hermes would hand the command to the model, with any secret that it holds.
            logger.warning("attune: a command failed: %s", describe_error(error))
            return f"attune could not do that ({type(error).__name__}); see `hermes attune doctor`."
        return _PATH_START.sub("\\g<0>\u2060", reply) if event else reply

    def _answer(self, turn: Turn, event: Any, arguments: str) -> str:
        from ..actions import alerts, slash

        # A gateway that routes chats to profiles enters the profile for turns, not for commands.
        name = getattr(event.source, "profile", None) if event else None
        try:
            engine = self._engines.engine(name or "")
        except LookupError:
            return "attune cannot find this chat's profile, so it did nothing."
        profile = engine.profile
        speaker = identify(turn, profile.settings().owners)
        if not speaker.person:
            return _UNKNOWN_SENDER
        sender = getattr(getattr(event, "raw_message", None), "from_user", None)  # on Telegram
        if tag := getattr(sender, "language_code", None):
            alerts.note_language(profile, speaker, str(tag))
        reply = slash.answer(profile, speaker, arguments)
        if arguments.strip().lower() == "forget":
            delivery.forget(engine.sessions)
        return reply

    def _origin(self, event: Any, arguments: str) -> Turn | None:
        if event is None:
            return None if self._in_gateway or _on_gateway_loop() else Turn("")
        if not event.get_command_args().rstrip().endswith(arguments.strip()):
            return None  # left over from another message
        source = event.source
        platform, chat_id = str(source.platform.value), str(source.chat_id or "")
        return Turn(
            "",
            platform=platform,
            sender_id=str(source.user_id or ""),
            chat_id=chat_id,
            chat_type=source.chat_type,
        )


def _on_gateway_loop() -> bool:
    """Even in one that never ran `note_sender`, where assuming the local user would leak."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return "gateway.run" in sys.modules
