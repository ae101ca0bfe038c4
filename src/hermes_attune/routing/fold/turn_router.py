"""One turn's requests and tool calls: folded, held and recorded."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from ...core.calls import Hold, ToolCall
from ...core.speaker import REVIEW
from ...formats import requests
from ...formats.requests import Request
from ...services.state import TurnState
from ..cost import records
from ..cost.records import Called, Origin, Sent
from . import plan
from . import toolbox as toolboxes
from .folding import Fold
from .holding import Gate
from .manuals import find_additions
from .toolbox import Toolbox, group_of, was_predicted

MEASURED_MESSAGES = 8
"""Requests up to this length are measured whole, to learn the size of a token."""


class TurnRouter:
    def __init__(self, state: TurnState) -> None:
        self._state, self._store, self._settings = state, state.profile.store, state.settings
        self._origin = Origin(state.turn.session_id, state.turn.turn_id, state.speaker)
        self.predict: Callable[[], Mapping[str, Any]] = lambda: state.briefing.route
        self._gate = Gate()
        self._lock = threading.Lock()
        self._toolbox: Toolbox | None = None
        self._folds: Mapping[str, Fold] = {}
        self._sent_list = ""
        self._sent: Sent | None = None
        self._step = 0
        self._repeat = False
        self._recorded: set[tuple[str, bool]] = set()

    def before_request(self, request: Request, session_id: str, model: str) -> Request:
        try:
            return self._outgoing(request, session_id, model)
        except Exception:
            self._gate = Gate()  # the request goes out unchanged, so every manual is in it
            raise

    def _outgoing(self, request: Request, session_id: str, model: str) -> Request:
        mode = self._settings.routing.mode
        self._sent = None
        entries = requests.entries_of(request)
        if mode == "off" or not entries:
            return request
        toolbox = toolboxes.recognise(entries)
        if toolbox is not self._toolbox or session_id != self._origin.session_id:
            self._adopt(toolbox, session_id, request)
        sent = Sent(
            mode="narrow" if self._folds else mode,
            model=model,
            automated=self._state.speaker.automated,
            fork=self._state.speaker.kind == REVIEW,
            full_list=toolbox.digest,
            sent_list=self._sent_list,
            list_chars=toolbox.chars,
        )
        if self._folds or mode == "hint":
            request = self._fold(request, entries, toolbox, sent)
        self._sent = sent
        return request

    def after_request(self, usage: Mapping[str, Any] | None) -> None:
        sent, self._sent = self._sent, None
        self._step += 1
        repeat, self._repeat = self._repeat, False
        self._recorded = set()
        if sent is None:
            return
        counts = {key: int(value or 0) for key, value in (usage or {}).items() if "_tokens" in key}
        sent.step, sent.repeat = self._step, repeat
        sent.fresh_tokens = counts.get("input_tokens", 0)
        sent.read_tokens = counts.get("cache_read_tokens", 0)
        sent.write_tokens = counts.get("cache_write_tokens", 0)
        sent.output_tokens = counts.get("output_tokens", 0)
        records.record(self._store, self._origin, sent)
        if self._toolbox and self._step == 1 and not sent.fork:
            days, speaker = self._settings.retention_days, self._state.speaker
            platform = speaker.kind if speaker.automated else self._state.turn.platform
            toolboxes.remember(self._store, self._toolbox, platform, days)

    def check_call(self, call: ToolCall) -> Hold | None:
        # A script inside `execute_code`, whose calls have no id, cannot read a manual.
        if self._toolbox is None or not call.id:
            return None
        answer = self._gate.hold(self._toolbox.listed_name(call.name))
        if answer is None:
            return None
        self._repeat = True
        self._record_call(call.name, held=True)
        return Hold(answer)

    def after_call(self, call: ToolCall) -> None:
        if self._settings.routing.mode != "off" and call.status != "held":
            self._record_call(call.name, held=False)

    @cached_property
    def _route(self) -> Mapping[str, Any]:
        return self.predict()

    def _adopt(self, toolbox: Toolbox, session_id: str, request: Request) -> None:
        self._origin = replace(self._origin, session_id=session_id)
        self._folds = {}
        # Only a mode that was really written may unfold a conversation, never a mere default.
        by_default = "routing.mode" not in self._settings.written
        if self._settings.routing.mode == "narrow" or (
            by_default and plan.load(self._store, session_id)
        ):
            from .planning import settle

            self._folds = settle(self._state, self._origin, toolbox, request).folds(toolbox)
        self._sent_list = toolboxes.digest_of(" ".join(self._folds)) if self._folds else ""
        self._toolbox = toolbox
        if not self._folds:
            self._gate = Gate()

    def _fold(self, request: Request, entries: list[Any], toolbox: Toolbox, sent: Sent) -> Request:
        messages = requests.messages_of(request)
        found = find_additions(request)
        sent.note_chars, sent.held_chars = found.note_chars, found.held_chars
        if self._folds:
            self._gate.open_request(self._folds, found)
            request = requests.with_entries(request, fold_entries(entries, toolbox, self._folds))
            sent.saved_chars = sum(each.saved_chars for each in self._folds.values())
        if len(messages) <= MEASURED_MESSAGES:
            prompt = [request.get("system") or request.get("instructions") or "", messages]
            sent.total_chars = len(requests.compact(prompt)) + toolbox.chars - sent.saved_chars
        return request

    def _record_call(self, tool: str, *, held: bool) -> None:
        with self._lock:
            if (tool, held) in self._recorded:
                return
            self._recorded.add((tool, held))
        predicted = was_predicted(
            tool, self._route.get("toolsets", ()), self._route.get("tools", ())
        )
        call = Called(tool, group_of(tool), self._step, bool(self._route), predicted, held)
        records.record(self._store, self._origin, call)


def fold_entries(entries: list[Any], toolbox: Toolbox, folds: Mapping[str, Fold]) -> list[Any]:
    """The same entries in the same order, with these tools in their short form."""
    return [
        requests.rewrite_entry(entry, folds[name].short) if name in folds else entry
        for entry, name in zip(entries, toolbox.entry_names, strict=True)
    ]
