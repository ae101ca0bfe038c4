"""Sending rules again when compaction removes them in the middle of a turn."""

import zlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ..core.calls import ToolCall
from ..core.speaker import PERSON
from ..formats.requests import Request, user_texts, with_appended
from ..services.state import TurnState
from ..store import keys
from ..store.mutes import is_muted
from ..text.note import wrap
from .active import ActiveRules, Inherited


class RuleReminder:
    """Hermes does not save what is added to a request, so it is added to every later one too."""

    def __init__(self, state: TurnState) -> None:
        self._state, self._active = state, state.part(ActiveRules)
        self._whose = {"person": state.speaker.person, "chat": state.speaker.chat}
        self._seen: list[tuple[int, str]] = []

    @cached_property
    def added(self) -> dict[str, str]:
        """By the position and checksum of the message that carries it."""
        key = keys.RULE_REMINDERS + self._state.turn.session_id
        return dict(self._state.profile.store.get(key, {}, **self._whose))

    def before_request(self, request: Request, session_id: str, model: str) -> Request:
        if self._active.shown is None:
            self._carry_on()
        if not self._active.shown and not self.added:
            return request
        written = user_texts(request)
        if written != self._seen:
            self._seen = written
            self._add_missing(written, session_id)
        places = {_place(*each): each[0] for each in written} if self.added else {}
        texts = {places[place]: text for place, text in self.added.items() if place in places}
        return with_appended(request, texts)

    def after_request(self, usage: Mapping[str, Any] | None) -> None:
        pass

    def check_call(self, call: ToolCall) -> None:
        pass

    def after_call(self, call: ToolCall) -> None:
        pass

    def _carry_on(self) -> None:
        """A turn that Hermes wrote, for `/goal` or a finished job, goes on with the same work."""
        state, self._active.shown = self._state, ()
        last, speaker = state.session.part(Inherited).active, state.speaker
        same_person = last and speaker.kind == PERSON and last.author == speaker
        wanted = same_person and state.settings.rules.enabled
        if last and wanted and not is_muted(state.profile.store, speaker):
            self._active.inherit(last)

    def _add_missing(self, written: list[tuple[int, str]], session_id: str) -> None:
        from .reminding import absent, choose

        state, places = self._state, {_place(*each) for each in written} if self.added else set()
        self.added = {place: text for place, text in self.added.items() if place in places}
        seen = "\n".join([*(text for _, text in written), *self.added.values()])
        sent, text = choose(absent(seen, self._active.shown or ()), self._active, state)
        if sent and written:
            self.added.setdefault(_place(*written[-1]), wrap([text]))
            if state.speaker.kind == PERSON:
                key, ttl = keys.RULE_REMINDERS + session_id, state.settings.retention_days
                state.profile.store.put(key, self.added, ttl=ttl * keys.DAY_S, **self._whose)


def _place(index: int, text: str) -> str:
    return f"{index} {zlib.crc32(text.strip().encode('utf-8', 'replace')):08x}"
