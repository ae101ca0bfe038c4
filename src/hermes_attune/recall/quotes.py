"""Dated quotes from a person's earlier conversations, when they refer back or a signal fires."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from pathlib import Path

from ..formats.archive import Archive, Past
from ..formats.transcript import Exchange
from ..services.context import TurnContext
from ..services.places import place_of
from ..services.zones import zone_for
from ..text.keywords import fold
from ..text.safe import exact_in_quotes
from .answers import Answer, follow, standing
from .ranking import PASSAGE_CHARS, Query
from .reading import OutcomeOf, date_of, masked, says, subject, verdict
from .reminder import AttemptReminder

RESERVED_CHARS = 760
"""Of the budget, for the rest of the note."""
NEAR_SHARE = 0.8
"""Another match competes with the best only if it is nearly as good."""
MAX_COMPARED = 8
_OUTCOMES = {"confirmed": "confirmed it", "failed": "said that it FAILED", "agreed": "then wrote"}


class Quotes:
    def __init__(self, archive: Archive, context: TurnContext, outcome_of: OutcomeOf) -> None:
        self._archive, self._context, self._outcome_of = archive, context, outcome_of
        self._exchanges, self._place_of = cache(archive.exchanges), cache(place_of)

    def matching(self, query: Query, kind: str) -> list[str]:
        """One line for a fix or a decision, where a second would be an older one. Else two."""
        hits = [hit for hit in query.hits() if not self._in_view(hit.message)]
        hits = [hit for hit in hits if not self._elsewhere(hit.message.folder)] or (
            [] if kind in ("decision", "resume") else hits
        )
        near = [hit for hit in hits if hit.score >= NEAR_SHARE * hits[0].score]
        near = [hit for hit in near if hit.shared & hits[0].shared][: MAX_COMPARED if kind else 3]
        if kind == "resume" and near:
            return self._ending(max((hit.message for hit in near), key=lambda m: m.at).session_id)
        found = {a.given: (a, h.message) for h in near[::-1] for a in self._answer(h.message, kind)}
        ranked = list(found.values())[::-1]
        if kind:
            ranked.sort(key=lambda each: (-standing(each[0], kind), -each[0].given.at))
            ranked = [each for each in ranked[:1] if standing(each[0], kind) >= 0]
        if kind == "unasked" and self._context.state.part(AttemptReminder).has_record:
            # What failed is told by that record.
            ranked = [each for each in ranked if each[0].outcome == "confirmed"]
        if ranked and kind == "decision":
            ranked = self._revised(*ranked[0]) or ranked
        return list(dict.fromkeys(self._line(*each, query, kind) for each in ranked[:2]))

    def latest(self, here_only: bool) -> list[str]:
        """How the last conversation in this place ended."""
        context, here = self._context, self._place_of(self._context.turn.cwd)
        now = datetime.fromtimestamp(
            context.turn.now, zone_for(context.state.profile, context.speaker)
        )
        midnight = now.replace(hour=0, minute=0, second=0).timestamp()
        before = midnight if says("yesterday", context.words) else float("inf")
        recent = self._archive.conversations(limit=200)
        own = [name for name, at in recent if not here or self._place_of(at) == here]
        others = [name for name, at in recent if not (at and here_only)]
        return next(filter(None, (self._ending(name, before) for name in (own or others)[:10])), [])

    def _ending(self, session_id: str, before: float = float("inf")) -> list[str]:
        """The last piece of work, and the goodbye, where the next step is often named."""
        said = [each for each in self._exchanges(session_id) if each.at < before]
        work = [each for each in said if each.reply and not _only_talk(each)]
        if not work or any(each.reply == work[-1].reply for each in self._context.transcript):
            return []
        # A goodbye that is not known as one must not hide the work before it.
        first = said.index(work[-1])
        first -= first == len(said) - 1 > 1 and not self._failed(*said[-2:])
        last, parts = list(dict.fromkeys([said[first], said[-1]])), []
        for each in last:
            parts.append(f"the user wrote {self._quote(each.typed, 0.5)}")
            parts += [f"you answered {self._ends(each.reply)}"] if each.reply else []
        if last[1:] and self._failed(*said[first : first + 2]):
            parts[1] += ", which FAILED"
        date = date_of(last[-1].at, self._context)
        return [f"recall (data, from a conversation on {date}): at its end {'; '.join(parts)}"]

    def _failed(self, attempt: Exchange, then: Exchange) -> bool:
        return verdict(self._outcome_of, attempt, then.typed) == "failed"

    def _answer(self, message: Past, kind: str) -> Iterator[Answer]:
        exchanges = self._exchanges(message.session_id)
        for at in [at for at, each in enumerate(exchanges) if _holds(each, message)][-1:]:
            yield follow(exchanges, at, self._outcome_of, kind)

    def _revised(self, answer: Answer, source: Past) -> list[tuple[Answer, Past]]:
        """A later change of mind, which may name what was chosen and not the question."""
        names = re.findall(r"(?<![.!?] )\b[A-Z][A-Za-z0-9]{2,}", answer.given.reply, re.ASCII)
        words = [*subject(self._context.words)[-3:], *subject(" ".join(names))[:4]]
        ids = {each for word in words for each in self._archive.postings(word).ids}
        later = sorted((each for each in ids if each > source.id), reverse=True)
        return [
            (found, message)
            for message in self._archive.first_visible(later, 40)
            if message.at > (answer.then or answer.given).ended_at
            and not self._elsewhere(message.folder)
            for found in self._answer(message, "decision")
            if says("revises", found.asked.typed) or says("changes", found.given.reply)
            if standing(found, "decision") >= 0 and not self._in_view(message)
        ][:1]

    def _line(self, answer: Answer, source: Past, query: Query, kind: str) -> str:
        asked, given, outcome, then, failures = answer
        said = source.text if source.role != "user" and _holds(given, source) else given.reply
        parts = [f"the user wrote {self._quote(query.passage(asked.typed))}"]
        if failures:
            parts.append(f"they rejected {failures} of your answers, the last with ")
            parts[-1] += self._quote(given.typed, 0.4)
        if said:
            parts.append(f"you answered {self._quote(query.passage(said))}")
        if then:
            parts.append(f"the user {_OUTCOMES[outcome]}: {self._quote(then.typed, 0.4)}")
            if outcome == "agreed" and then.reply:
                parts.append(f"you answered {self._quote(then.reply, 0.6)}")
        elif kind in ("fix", "unasked") or failures:
            parts.append("the user did not confirm it")
        where = "in another folder, " if self._elsewhere(source.folder) else ""
        date = date_of(given.at, self._context)
        return f"recall (data, from a conversation on {date}): {where}{'; '.join(parts)}"

    def _quote(self, text: str, share: float = 1.0) -> str:
        limit = min(PASSAGE_CHARS, (self._context.settings.budget_chars - RESERVED_CHARS) // 3)
        return exact_in_quotes(masked(text[: 3 * PASSAGE_CHARS]), int(share * max(80, limit)))

    def _ends(self, reply: str) -> str:
        """A long reply names what is left to do last."""
        if len(reply) <= PASSAGE_CHARS:
            return self._quote(reply)
        return f"{self._quote(reply, 0.4)} … {self._quote(masked(reply[-1_000:])[-180:])}"

    def _elsewhere(self, folder: str | None) -> bool:
        """In another project, which the question does not name."""
        here, there = self._place_of(self._context.turn.cwd), self._place_of(folder)
        if not (here and there) or fold(Path(there).name) in fold(self._context.words).split():
            return False
        return not (Path(here).is_relative_to(there) or Path(there).is_relative_to(here))

    def _in_view(self, message: Past) -> bool:
        """A branch, and what compression keeps, are copies of earlier messages."""
        return any(_holds(each, message) for each in self._context.transcript)


def _holds(exchange: Exchange, message: Past) -> bool:
    texts = [exchange.text] if message.role == "user" else exchange.said
    return any(message.text[:200].strip() in text for text in texts)


def _only_talk(exchange: Exchange) -> bool:
    """A greeting, thanks, a goodbye, or this very question."""
    text = exchange.typed
    bare = says("courtesy", text) and not subject(text, without="courtesy")
    return not exchange.calls and (bare or says("goodbye", text))
