"""Resolving the markers of one message, all at once and under one deadline."""

import re
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from itertools import islice

from ..core.briefing import Contribution, Item, Priority, fit
from ..core.host import Unavailable
from ..services.context import TurnContext
from ..services.threads import spawn
from ..settings.markers import effective_timeout
from ..text.ends import HEAD_CHARS, ends_of
from ..text.safe import describe_error
from . import corrections, limits, wording
from .answers import UnusableAnswer
from .parser import Marker, find_markers
from .prompt import recent_conversation
from .resolvers import Outcome, Resolver, SearchResolver, TermResolver

MAX_SCANNED_CHARS = 1_000_000
_OPENING = re.compile("{{|｛｛")
_UNREAD = "the middle of a long message is not read; put markers near its start or end"


def start(context: TurnContext) -> Callable[[], Contribution]:
    """Begin the calls. The function returned waits for them, until the deadline at most."""
    markers, part = find_markers(context.typed), Contribution()
    if not context.settings.markers.enabled:
        part.dropped = {"markers": "markers.enabled is false"} if markers else {}
        return lambda: part
    part.items += corrections.untold(context)
    part.markers += [{"kind": marker.kind, "query": marker.query} for marker in markers]
    if unread := _count_unread(context):
        part.dropped["unread markers"] = _UNREAD
        part.receipts.append(wording.skipped_receipt(unread, _UNREAD))
    if markers and context.live:
        return partial(_Resolution(context, markers).collect, part)
    if markers:
        part.dropped["markers"] = "a dry run resolves none; add --live"
    return lambda: part


def _count_unread(context: TurnContext) -> int:
    # When little was typed, the length comes from a skill or a file that the host put in.
    text = context.turn.text
    if len(context.typed) < HEAD_CHARS // 2 or (ends := ends_of(text)) == text:
        return 0
    openings = list(islice(_OPENING.finditer(text, HEAD_CHARS // 2, MAX_SCANNED_CHARS), 50))
    if not openings:
        return 0
    read = {marker.identity for marker in find_markers(ends)}
    scanned = text[: openings[-1].end() + 1_000]
    return sum(marker.identity not in read for marker in find_markers(scanned))


def _resolvers(context: TurnContext) -> dict[str, Resolver]:
    """By kind of marker. A kind whose service the host lacks has none."""
    resolvers: dict[str, Resolver] = {}
    if context.host.search:
        resolvers["search"] = SearchResolver(context.host.search)
    if context.host.model:
        terms = TermResolver(context.host.model, recent_conversation(context.transcript))
        resolvers["ask"] = terms
        if context.settings.markers.project and context.speaker.private and context.turn.cwd:
            from .project.resolver import ProjectResolver

            calls = [call for exchange in context.transcript[-20:] for call in exchange.calls]
            resolvers["ask"] = ProjectResolver(terms, context.turn.cwd, calls)
    return resolvers


class _Resolution:
    def __init__(self, context: TurnContext, markers: list[Marker]) -> None:
        self._context = context
        self._markers = corrections.with_rejections(context, markers)
        configured = effective_timeout(context.settings.markers, context.host.secret)
        self._timeout = min(configured, context.seconds_left)
        self._deadline = time.monotonic() + self._timeout
        self._outcomes: dict[Marker, Outcome] = {}
        self._calls: dict[Marker, Future[Outcome]] = {}
        self._readings: dict[str, list[str]] = {}
        self._begin(self._markers[: limits.MAX_PER_MESSAGE])

    def collect(self, part: Contribution) -> Contribution:
        wait(self._calls.values(), timeout=max(0.0, self._deadline - time.monotonic()))
        for marker, call in self._calls.items():
            self._outcomes[marker] = self._outcome_of(call)
        unread, part.receipts = part.receipts, []
        limit = limits.MAX_PER_MESSAGE
        for number, marker in enumerate(self._markers[:limit], 1):
            self._report(part, f"marker {number}", marker)
        if self._readings:
            corrections.record(self._context, self._readings)
        if skipped := self._markers[limit:]:
            part.dropped["markers"] = f"{len(skipped)} over the limit of {limit} a message"
            if any(marker.kind == "ask" for marker in skipped):
                reason = f"at most {limit} markers a message"
                part.receipts.append(wording.skipped_receipt(len(skipped), reason))
        part.receipts += unread
        return part

    def _begin(self, markers: list[Marker]) -> None:
        context, resolvers, uncached = self._context, _resolvers(self._context), []
        for marker in markers:
            if marker.kind not in resolvers:
                self._outcomes[marker] = Outcome(failure="this needs Hermes")
            elif (found := limits.recall(context, marker)) is not None:
                self._outcomes[marker] = Outcome(found)
            else:
                uncached.append(marker)
        allowed = limits.allow(context, len(uncached))
        for marker in uncached[:allowed]:
            call = partial(resolvers[marker.kind].resolve, marker, self._timeout)
            self._calls[marker] = spawn(call, "marker")
        for marker in uncached[allowed:]:
            failure = f"at most {limits.MAX_PER_HOUR} markers an hour"
            self._outcomes[marker] = Outcome(failure=failure)

    def _outcome_of(self, call: Future[Outcome]) -> Outcome:
        if not call.done():
            return Outcome(failure=f"no answer in {round(self._timeout, 1):g} s")
        error = call.exception()
        if error is None:
            return call.result()
        if isinstance(error, Unavailable | UnusableAnswer):
            return Outcome(failure=str(error))
        # A provider's error may name accounts or hosts, so the chat does not see it.
        return Outcome(failure="the call failed", cause=describe_error(error))

    def _report(self, part: Contribution, name: str, marker: Marker) -> None:
        outcome = self._outcomes[marker]
        # A name in the project is looked up each time, as it may have been moved or renamed.
        if marker in self._calls and not (outcome.failure or outcome.paths):
            limits.remember(self._context, marker, list(outcome.found))
        outcome = self._add_line(part, name, marker, outcome)
        if not outcome.found:
            reason = outcome.failure or ("no term fits" if marker.kind == "ask" else "no results")
            part.dropped[name] = ": ".join(filter(None, (reason, outcome.cause)))
        if marker.kind == "ask":
            part.receipts.append(wording.receipt(marker, outcome))
            if outcome.found:
                self._readings[wording.quoted(marker)] = wording.readings(outcome)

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
