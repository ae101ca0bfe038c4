"""Holding a call that breaks a rule. Without rules, nothing more of this folder is imported."""

import json
import threading
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from ...core.calls import Hold, ToolCall
from ...formats.calls import RULE_BROKEN
from ...formats.requests import Request
from ...services.state import TurnState
from ...store.records import Event, Store
from ...text.phrases import without_passcodes
from ...text.safe import exact, exact_in_quotes
from ..active import ActiveRules

HELD = "rules:held"
_SHOWN_CHARS = 300
_FIRST = (
    "Do the task in a way that keeps to this, and do not get the same effect by another route. "
    "If it cannot be done without this call, tell the user and ask."
)
_MAY_RETRY = " If the rule does not cover this call, repeat it: the user is then asked to approve."
_FINAL = "Trying again will not run it. Go on without it, and say in your reply what was left."


def held_calls(store: Store, since: float = 0.0) -> list[Event]:
    """Oldest first. `data` has `rule`, `tool`, and `way`: `refuse`, or `ask` for a prompt."""
    return store.events(HELD, since=since)


class RuleCheck:
    def __init__(self, state: TurnState) -> None:
        self._state, self._active = state, state.part(ActiveRules)
        self._lock = threading.Lock()
        self._answers = 0
        """How often the model has been asked. Calls of one answer are one try."""
        self._first_held: dict[str, int] = {}
        self._asked: dict[str, tuple[int, ToolCall]] = {}
        """By rule, the call that went to the person and has not been seen to run."""
        self._folder = "."
        """Hermes' terminal and file tools stay where the last command left them."""
        self._moves_to: dict[str, str] = {}

    @cached_property
    def _quotes(self) -> tuple[str, ...]:
        return tuple(rule.quote for rule in self._active.rules)

    def before_request(self, request: Request, session_id: str, model: str) -> Request:
        self._answers += 1
        return request

    def after_request(self, usage: Mapping[str, Any] | None) -> None:
        pass

    def check_call(self, call: ToolCall) -> Hold | None:
        state, active = self._state, self._active
        if not active.rules or state.settings.rules.enforce != "hold":
            return None
        from .constraints import broken
        from .effects import Effects, Place

        effects = Effects(call, Place(state.turn.cwd, self._folder))
        if call.name == "terminal" and not {"workdir", "background"} & call.arguments.keys():
            self._moves_to[call.id] = effects.place.folder
        breaches = list(dict.fromkeys(broken(effects, self._quotes, active.words, active.reply)))
        if not breaches:
            return None
        with self._lock:
            hold = self._hold(call, breaches)
        if hold:
            data = {"rule": without_passcodes(hold.reason), "tool": call.name, "way": hold.way}
            turn, who = state.turn, active.author
            where = {"turn_id": turn.turn_id, "session_id": turn.session_id, "chat": who.chat}
            state.profile.store.add_event(HELD, data, at=None, person=who.person, **where)
        return hold

    def after_call(self, call: ToolCall) -> None:
        folder = self._moves_to.pop(call.id, "")
        if folder and (call.status == "ok" or Path(folder).is_dir()):
            self._folder = folder
        with self._lock:
            self._asked = {rule: at for rule, at in self._asked.items() if at[1].id != call.id}

    def _hold(self, call: ToolCall, breaches: list[str]) -> Hold | None:
        now = self._answers
        firsts = [self._first_held.setdefault(each, now) for each in breaches]
        quote = breaches[firsts.index(max(firsts))]
        said = " and ".join(exact_in_quotes(each, 400) for each in breaches[:3])
        opening = f"{RULE_BROKEN}the user said {said}. "
        # In YOLO mode Hermes would run the call unasked, and a subagent has nobody to ask.
        can_ask = not (self._state.speaker.automated or self._state.profile.host.skips_approvals())
        if max(firsts) == now:
            return Hold(opening + _FIRST + _MAY_RETRY * can_ask, "refuse", quote)
        asked_at, asked = self._asked.get(quote, (now, call))
        if not call.id and asked.name == "execute_code" and asked_at == now:
            return None  # it comes from the script that the person has just approved
        if asked_at < now or not can_ask:
            return Hold(opening + _FINAL, "refuse", quote)
        self._asked[quote] = (now, call)
        return Hold(f"You said {said}. The agent still wants to run {_shown(call)}", "ask", quote)


def _shown(call: ToolCall) -> str:
    """Hermes' approval prompt names the tool, but not its arguments."""
    given = call.arguments
    main = next(filter(None, map(given.get, ("command", "code", "path", "patch"))), None)
    text = str(main or json.dumps(given, ensure_ascii=False))
    return f"{call.name}: {exact(without_passcodes(text[:4_000]), _SHOWN_CHARS)}"
