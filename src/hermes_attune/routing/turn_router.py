"""One turn's requests and tool calls: folded, held and recorded."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ..speaker import AUTOMATED_PLATFORMS
from ..workspace import Workspace
from . import records, wire
from . import toolbox as toolboxes
from .additions import find_additions
from .folding import Fold
from .holding import Gate
from .plan import Plan
from .records import Called, Origin, Sent
from .toolbox import Toolbox, group_of, was_predicted

MEASURED_MESSAGES = 8
"""Requests up to this length are measured whole, to learn the size of a token."""

Planner = Callable[[Origin, Toolbox, wire.Request], Plan]


class TurnRouter:
    def __init__(
        self,
        workspace: Workspace,
        origin: Origin,
        platform: str,
        route: Mapping[str, Any],
        planner: Planner,
    ) -> None:
        self._store = workspace.store
        self._settings = workspace.settings()  # read once, so that a turn is all of a piece
        self._origin = origin
        self._platform = platform
        self._route = route
        self._planner = planner
        self._gate = Gate()
        self._lock = threading.Lock()
        self._toolbox: Toolbox | None = None
        self._folds: Mapping[str, Fold] = {}
        self._sent_list = ""
        self._sent: Sent | None = None
        self._step = 0
        self._repeat = False
        self._recorded: set[tuple[str, bool]] = set()

    def outgoing(self, request: wire.Request, session_id: str, model: str) -> wire.Request:
        """The request to send. Hermes' own objects are not changed."""
        mode = self._settings.routing.mode
        self._sent = None
        entries = wire.entries_of(request)
        if mode == "off" or not entries:
            return request
        toolbox = toolboxes.recognise(entries)
        if toolbox is not self._toolbox or session_id != self._origin.session_id:
            self._adopt(toolbox, session_id, request)
        sent = Sent(
            mode=mode,
            model=model,
            automated=self._platform in AUTOMATED_PLATFORMS,
            fork=self._platform == "review",
            full_list=toolbox.digest,
            sent_list=self._sent_list,
            list_chars=toolbox.chars,
        )
        if self._folds or mode == "hint":
            request = self._fold(request, entries, toolbox, sent)
        self._sent = sent
        return request

    def give_up(self) -> None:
        """The request goes out unchanged, so every manual is in it."""
        self._gate, self._sent = Gate(), None

    def answered(self, usage: Mapping[str, Any] | None) -> None:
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
            days = self._settings.retention_days
            toolboxes.remember(self._store, self._toolbox, self._platform, days)

    def hold(self, tool: str) -> str | None:
        """The answer to give in place of running the tool, or None if it may run."""
        if self._toolbox is None:
            return None
        answer = self._gate.hold(self._toolbox.listed_name(tool))
        if answer:
            self._repeat = True
            self._record_call(tool, held=True)
        return answer

    def ran(self, tool: str) -> None:
        if self._settings.routing.mode != "off":
            self._record_call(tool, held=False)

    def _adopt(self, toolbox: Toolbox, session_id: str, request: wire.Request) -> None:
        self._origin = replace(self._origin, session_id=session_id)
        self._folds = {}
        if self._settings.routing.mode == "narrow":
            self._folds = self._planner(self._origin, toolbox, request).folds(toolbox)
        self._sent_list = toolboxes.digest_of(" ".join(self._folds)) if self._folds else ""
        self._toolbox = toolbox
        if not self._folds:
            self._gate = Gate()

    def _fold(
        self, request: wire.Request, entries: list[Any], toolbox: Toolbox, sent: Sent
    ) -> wire.Request:
        messages = wire.messages_of(request)
        found = find_additions(messages)
        sent.note_chars, sent.held_chars = found.note_chars, found.held_chars
        if self._folds:
            self._gate.open_request(self._folds, found)
            request = wire.with_entries(request, fold_entries(entries, toolbox, self._folds))
            sent.saved_chars = sum(each.saved_chars for each in self._folds.values())
        if len(messages) <= MEASURED_MESSAGES:
            prompt = [request.get("system") or request.get("instructions") or "", messages]
            sent.total_chars = len(wire.compact(prompt)) + toolbox.chars - sent.saved_chars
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
        wire.rewrite_entry(entry, folds[name].short) if name in folds else entry
        for entry, name in zip(entries, toolbox.entry_names, strict=True)
    ]
