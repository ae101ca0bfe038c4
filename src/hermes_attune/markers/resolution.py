"""Resolving the markers of one message, all at once and under one deadline."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial

from ..core.briefing import Contribution, Item, Priority, fit
from ..core.host import Unavailable
from ..services.context import TurnContext
from ..services.threads import spawn
from ..settings.markers import effective_timeout
from ..text.safe import describe_error
from . import limits, wording
from .answers import UnusableAnswer
from .lookup import Outcome, can_look_up, look_up
from .parser import Marker, find_markers
from .prompt import recent_conversation


def start(context: TurnContext) -> Callable[[], Contribution]:
    """Begin the calls. The function returned waits for them, until the deadline at most."""
    markers = find_markers(context.typed)
    if not markers:
        return Contribution
    if not context.settings.markers.enabled:
        return lambda: Contribution(dropped={"markers": "markers.enabled is false"})
    if not context.live:
        reason = "a dry run resolves none; add --live"
        return lambda: Contribution(markers=_listed(markers), dropped={"markers": reason})
    return _Resolution(context, markers).collect


class _Resolution:
    def __init__(self, context: TurnContext, markers: list[Marker]) -> None:
        self._context = context
        self._markers = markers
        configured = effective_timeout(context.settings.markers, context.host.secret)
        self._timeout = min(configured, context.seconds_left)
        self._deadline = time.monotonic() + self._timeout
        self._outcomes: dict[Marker, Outcome] = {}
        self._calls: dict[Marker, Future[list[str]]] = {}
        self._begin(markers[: limits.MAX_PER_MESSAGE])

    def collect(self) -> Contribution:
        wait(self._calls.values(), timeout=max(0.0, self._deadline - time.monotonic()))
        for marker, call in self._calls.items():
            self._outcomes[marker] = self._outcome_of(call)
        part = Contribution(markers=_listed(self._markers))
        for number, marker in enumerate(self._markers[: limits.MAX_PER_MESSAGE], 1):
            self._report(part, f"marker {number}", marker)
        if skipped := self._markers[limits.MAX_PER_MESSAGE :]:
            limit = limits.MAX_PER_MESSAGE
            part.dropped["markers"] = f"{len(skipped)} over the limit of {limit} a message"
            if any(marker.kind == "ask" for marker in skipped):
                part.receipts.append(wording.skipped_receipt(len(skipped), limit))
        return part

    def _begin(self, markers: list[Marker]) -> None:
        context, uncached = self._context, []
        for marker in markers:
            if not can_look_up(marker, context.host):
                self._outcomes[marker] = Outcome(failure="this needs Hermes")
            elif (found := limits.recall(context, marker)) is not None:
                self._outcomes[marker] = Outcome(found)
            else:
                uncached.append(marker)
        allowed = limits.allow(context, len(uncached))
        conversation = recent_conversation(context.transcript) if allowed else []
        for marker in uncached[:allowed]:
            self._calls[marker] = spawn(partial(self._call, marker, conversation), "marker")
        for marker in uncached[allowed:]:
            failure = f"at most {limits.MAX_PER_HOUR} markers an hour"
            self._outcomes[marker] = Outcome(failure=failure)

    def _call(self, marker: Marker, conversation: list[str]) -> list[str]:
        return look_up(marker, self._context.host, conversation, self._timeout)

    def _outcome_of(self, call: Future[list[str]]) -> Outcome:
        if not call.done():
            return Outcome(failure=f"no answer in {round(self._timeout, 1):g} s")
        error = call.exception()
        if error is None:
            return Outcome(call.result())
        if isinstance(error, Unavailable | UnusableAnswer):
            return Outcome(failure=str(error))
        # A provider's error may name accounts or hosts, so the chat does not see it.
        return Outcome(failure="the call failed", cause=describe_error(error))

    def _report(self, part: Contribution, name: str, marker: Marker) -> None:
        outcome = self._outcomes[marker]
        if marker in self._calls and not outcome.failure:
            limits.remember(self._context, marker, list(outcome.found))
        outcome = self._add_line(part, name, marker, outcome)
        if not outcome.found:
            reason = outcome.failure or ("no term fits" if marker.kind == "ask" else "no results")
            part.dropped[name] = ": ".join(filter(None, (reason, outcome.cause)))
        if marker.kind == "ask":
            part.receipts.append(wording.receipt(marker, outcome))

    def _add_line(self, part: Contribution, name: str, marker: Marker, outcome: Outcome) -> Outcome:
        """Markers go into the note first, so what fits here is what the model will get."""
        if not outcome.found:
            return outcome
        choices = [outcome]
        if marker.kind == "search":
            # Several searches take one hit each, which leaves room for the rest of the note.
            brief = replace(outcome, found=outcome.found[:1])
            choices = [outcome, brief] if len(self._markers) <= 2 else [brief]
        for choice in choices:
            item = Item(name, wording.note_line(marker, choice), Priority.MARKER)
            if not fit([*part.items, item], self._context.settings.budget_chars)[1]:
                part.items.append(item)
                return choice
        return Outcome(failure="no room within budget_chars")


def _listed(markers: list[Marker]) -> list[dict[str, str]]:
    return [{"kind": marker.kind, "query": marker.query} for marker in markers]
