"""The callbacks that Hermes runs during a turn."""

import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ..core.briefing import Briefing
from ..core.calls import Hold, ToolCall
from ..core.speaker import REVIEW
from ..core.turn import Turn
from ..engine import checks
from ..formats.calls import fields_of, with_result
from ..formats.notes import NOTE
from ..formats.requests import Request
from ..formats.wrappers import unwrap
from ..hermes import compat
from ..hermes.turns import build_turn, is_review_fork, kind_of
from ..rules.active import ActiveRules, Inherited
from ..services.recent import Recent
from ..services.state import TurnState
from ..text.note import OPENING, wrap
from . import delivery
from .engines import Engines
from .receipts import Receipts
from .slash import SlashCommand

_COMMAND_NOT_RUN = wrap(
    ["That plugin command arrived while you were busy, so it did not run. Ask for it again."]
)
_ECHO = re.compile(rf"[ \t]*{NOTE.pattern}[ \t]*\n*")
_DIRECTIVES = {"refuse": "block", "ask": "approve"}

Hook = Mapping[str, Any]
Next = Callable[[Any], Any]


class Hooks:
    def __init__(self, ctx: Any) -> None:
        self.engines = Engines(ctx)
        self.slash = SlashCommand(self.engines)
        self._turns: Recent[TurnState] = Recent(1_024)
        """Those that are running, by turn id and by task id. Automated ones too."""

    def before_turn(self, **hook: Any) -> dict[str, str] | None:
        engine, turn, kind = self.engines.engine(), build_turn(hook), kind_of(hook)
        compat.current_turn.set((turn.turn_id, turn.platform))
        session = engine.sessions.of(turn.session_id)
        turn = replace(turn, history=delivery.as_replayed(turn.history, session))
        if _is_stray_command(turn):
            state = engine.unprepared(turn, kind)
            state.briefing = Briefing(note=_COMMAND_NOT_RUN)
        else:
            state = engine.start(turn, kind, wants_route=False)
        self._keep(state, hook)
        note = state.briefing.note
        if kind != REVIEW:  # a fork carries its parent's session id
            session.running = state
        if state.briefing.receipts:
            state.part(Receipts).before_reply()
        if not note or _would_spill(note):
            return None  # `around_request` adds a note that Hermes would have moved into a file
        return {"context": note}

    def around_request(self, *, request: Request, next_call: Next, **hook: Any) -> Any:
        session_id = str(hook.get("session_id") or "")
        state = self._turns.get(hook.get("turn_id"))
        if state is None:
            # Newer Hermes skips `pre_llm_call` after a timeout. The prefix must hold then too.
            state = self.engines.engine().unprepared(build_turn(hook), kind_of(hook))
            self._keep(state, hook)
        request = delivery.deliver(state, request, session_id)
        model = str(hook.get("model") or "")
        return next_call(checks.before_request(state, request, session_id, model))

    def after_request(self, *, usage: Mapping[str, Any] | None = None, **hook: Any) -> None:
        if state := self._turns.get(hook.get("turn_id")):
            checks.after_request(state, usage)

    def before_tool_call(self, **hook: Any) -> dict[str, str] | None:
        hold = self._verdict(hook)
        if hold is None or hold.way not in _DIRECTIVES:
            return None
        # Without a key, "allow for this session" would cover every rule for that tool.
        key = f"attune:{zlib.crc32(hold.reason.encode(errors='replace')):08x}"
        return {"action": _DIRECTIVES[hold.way], "message": hold.text, "rule_key": key}

    def around_tool_call(self, *, next_call: Next, **hook: Any) -> Any:
        """Only middleware can answer a call with something that is not an error."""
        hold = self._verdict(hook) if hook.get("tool_call_id") else None
        return hold.text if hold and hold.way == "answer" else next_call(hook["args"])

    def after_tool_call(self, *, result: object = None, status: str = "", **hook: Any) -> None:
        state = self._turns.get(hook.get("turn_id"))
        if state and status not in ("blocked", "cancelled"):
            checks.after_call(state, with_result(_call_of(hook), str(result or "")))

    def start_subagent(self, *, child_session_id: str | None = None, **hook: Any) -> None:
        parent = self._turns.get(hook.get("parent_turn_id"))
        if parent and child_session_id:
            parent.sessions.of(child_session_id).part(Inherited).active = parent.part(ActiveRules)

    def finish_reply(self, *, response_text: str = "", **hook: Any) -> str | None:
        # Hermes 0.19.0 names only the session, in which two turns may overlap.
        state = self._turns.get(hook.get("turn_id") or compat.turn_on_this_thread())
        if state is None and not is_review_fork():
            state = self.engines.engine().sessions.of(str(hook.get("session_id") or "")).running
        reply = response_text
        if OPENING in reply and not (state and "attune" in state.turn.text[:2000].lower()):
            reply = _ECHO.sub("", reply).strip() or reply
        if state and state.briefing.receipts:
            reply = state.part(Receipts).add_to(reply)
        # Hermes takes the first plugin's answer, so an unchanged reply is left to the others.
        return reply if reply != response_text else None

    def after_turn(self, **hook: Any) -> None:
        state = self._turns.pop(hook.get("turn_id"))
        if state is None:
            return
        self._turns.pop(("task", hook.get("task_id")))
        if state.session.running is state:
            state.session.running = None

    def _keep(self, state: TurnState, hook: Hook) -> None:
        if state.turn.turn_id:
            self._turns.put(state.turn.turn_id, state)
        if task_id := hook.get("task_id"):
            self._turns.put(("task", task_id), state)

    def _verdict(self, hook: Hook) -> Hold | None:
        # A call from inside `execute_code` has only the task's id.
        state = self._turns.get(hook.get("turn_id") or ("task", hook.get("task_id")))
        return checks.check_call(state, _call_of(hook)) if state else None


def _call_of(hook: Hook) -> ToolCall:
    call_id = str(hook.get("tool_call_id") or "")
    return ToolCall(str(hook.get("tool_name")), fields_of(hook.get("args")), id=call_id)


def _is_stray_command(turn: Turn) -> bool:
    """The gateway hands a plugin's slash command to the model if a turn is running."""
    if "/attune" not in turn.text[:1000]:
        return False
    typed = unwrap(turn.text, shared=turn.shared) or ""
    return bool(turn.chat_id and re.fullmatch(r"/attune(?:@\S+)?(?: .*)?", typed.strip()))


def _would_spill(note: str) -> bool:
    if len(note) <= 500:
        return False  # not worth reading Hermes' settings for
    spill = compat.get_spill_config()
    return bool(spill.get("enabled", True)) and len(note) > spill.get("max_chars", 10_000)
