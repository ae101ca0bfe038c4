"""The callbacks that Hermes runs during a turn."""

import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..briefing import Briefing
from ..engine import Engine
from ..routing.lineage import lineage_of
from ..speaker import Speaker, identify
from ..store import journal
from ..text.history import NOTE
from ..text.note import OPENING, wrap
from ..text.wrappers import unwrap
from ..turn import Turn
from . import delivery, guarded, running
from .profiles import Profiles
from .recent import Recent
from .slash import SlashCommand
from .turns import build_turn

if TYPE_CHECKING:
    from .receipts import Receipts
    from .routing import RoutingHooks

_COMMAND_NOT_RUN = wrap(
    ["That plugin command arrived while you were busy, so it did not run. Ask for it again."]
)
_ECHO = re.compile(rf"[ \t]*{NOTE.pattern}[ \t]*\n*")


@dataclass
class ActiveTurn:
    engine: Engine
    turn: Turn
    speaker: Speaker
    briefing: Briefing
    place: tuple[int, str] | None = None
    """The position and checksum of its message in the latest request."""


class Adapter:
    def __init__(self, ctx: Any) -> None:
        self.profiles = Profiles(ctx)
        self.turns: Recent[ActiveTurn] = Recent()
        """By turn id, from `pre_llm_call` until the turn ends. Automated turns too."""
        self._placed: Recent[delivery.Placed] = Recent()
        self._asked_about_notes: Recent[bool] = Recent()
        self.slash = SlashCommand(self.profiles, on_forget=self._placed.clear)

    @cached_property
    def routing(self) -> "RoutingHooks":
        from .routing import RoutingHooks

        return RoutingHooks(self.profiles, self.turns)

    @cached_property
    def receipts(self) -> "Receipts":
        from .receipts import Receipts

        return Receipts()

    def before_turn(self, **hook: Any) -> dict[str, str] | None:
        engine, turn = self.profiles.engine(), build_turn(hook)
        running.enter(turn)
        placed = self._placed_in(engine, turn.session_id, new=not turn.history)
        if (history := delivery.as_replayed(turn.history, placed)) is not turn.history:
            turn = replace(turn, history=history)
        if _is_stray_command(turn):
            briefing = Briefing(note=_COMMAND_NOT_RUN)
        else:
            briefing = engine.prepare(turn)
        speaker = identify(turn, engine.workspace.settings().owners)
        self.turns.put(
            turn.turn_id, ActiveTurn(engine, replace(turn, history=()), speaker, briefing)
        )
        self._asked_about_notes.put(turn.session_id, "attune" in turn.text[:2000].lower())
        if briefing.receipts or "receipts" in vars(self):
            self.receipts.start_turn(turn, briefing.receipts)
        if not briefing.note or _would_spill(briefing.note):
            return None  # `deliver` adds a note that Hermes would have moved into a file
        return {"context": briefing.note}

    def deliver(
        self, *, request: delivery.Request, next_call: Callable[[Any], Any], **call: Any
    ) -> Any:
        active = self.turns.get(call.get("turn_id"))
        engine = active.engine if active else self.profiles.engine()
        session_id = str(call.get("session_id") or "")
        placed = self._placed_in(engine, session_id)
        if active and active.turn.platform != "review":
            self._place(active, request, placed)
        return next_call(delivery.restore(request, placed, str(call.get("api_mode"))))

    def finish_reply(
        self, *, response_text: str = "", session_id: str = "", **_: Any
    ) -> str | None:
        reply = response_text
        if OPENING in reply and not self._asked_about_notes.get(session_id):
            reply = _ECHO.sub("", reply).strip() or reply
        if "receipts" in vars(self):
            reply = self.receipts.add_to(reply, session_id)
        # Hermes takes the first plugin's answer, so an unchanged reply is left to the others.
        return reply if reply != response_text else None

    def after_turn(self, *, turn_id: str = "", **_: Any) -> None:
        active = self.turns.pop(turn_id)
        if active and "receipts" in vars(self):
            self.receipts.end_turn(active.turn)

    def run_command(self, args: argparse.Namespace) -> None:
        from .. import cli

        # Hermes ignores what a handler returns.
        workspace = self.profiles.engine().workspace
        raise SystemExit(cli.run(args.attune_arguments, "hermes attune", lambda: workspace))

    def _place(
        self, active: ActiveTurn, request: delivery.Request, placed: delivery.Placed
    ) -> None:
        note, turn = active.briefing.note, active.turn
        if active.place and not note:
            return
        # Compression can move the message between two requests of one turn.
        found = delivery.locate(request, note, active.place[1] if active.place else "")
        if found is None or found == active.place:
            return
        active.place = found
        if placed.put(*found, note):
            store = active.engine.workspace.store
            journal.mark_delivered(store, turn.session_id, turn.turn_id, *found)

    def _placed_in(self, engine: Engine, session_id: str, new: bool = False) -> delivery.Placed:
        key = (engine.workspace.home, session_id)
        placed = self._placed.get(key)
        if placed is None:
            ancestors = () if new else lineage_of(engine.workspace.home, session_id).ancestors
            sessions = [*reversed(ancestors), session_id]
            placed = delivery.Placed.load(engine.workspace.store, sessions)
            self._placed.put(key, placed)
        return placed


def _is_stray_command(turn: Turn) -> bool:
    """The gateway hands a plugin's slash command to the model if a turn is running."""
    if "/attune" not in turn.text[:1000]:
        return False
    words = (unwrap(turn.text, shared=turn.shared) or "").split()
    return bool(turn.chat_id) and 0 < len(words) <= 3 and words[0].partition("@")[0] == "/attune"


def _would_spill(note: str) -> bool:
    if len(note) <= 500:
        return False  # not worth reading Hermes' settings for
    spill = guarded.call("tools.hook_output_spill", "get_spill_config", default={})
    return bool(spill.get("enabled", True)) and len(note) > spill.get("max_chars", 10_000)
