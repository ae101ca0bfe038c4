"""`/attune wrong` after a marker: the model is told, and the reading is not given again."""

from dataclasses import replace
from typing import Any

from ..core.briefing import Item, Priority
from ..core.speaker import Speaker
from ..services.context import TurnContext
from ..store import Store, keys
from ..store.journal import Entry
from ..text.safe import enclosed, exact_in_quotes, for_chat
from .parser import Marker
from .wording import quoted


def record(context: TurnContext, readings: dict[str, list[str]]) -> None:
    """Keep this turn's readings, by quoted description, in case they are called wrong."""
    last = {"at": context.turn.now, "readings": readings}
    context.store.put(keys.MARKER_READINGS, last, **owner_of(context.speaker))


def correct(store: Store, speaker: Speaker, turn: Entry, meant: str) -> str:
    """The answer to the command, or "" if that turn resolved no marker. Raises StoreError."""
    last = store.get(keys.MARKER_READINGS, {}, **owner_of(speaker))
    if last.get("at") != turn.at:
        return ""
    key = keys.MARKERS_WRONG + turn.session_id
    wrong = store.get(key, {}, **owner_of(speaker))
    for query, terms in last["readings"].items():
        before = wrong.get(query, {}).get("terms", [])
        wrong[query] = {"terms": list(dict.fromkeys(before + terms)), "meant": meant}
    store.update(key, lambda _: wrong, patient=True, **owner_of(speaker))
    terms = " or ".join(for_chat(term) for each in last["readings"].values() for term in each)
    return f"Noted: you did not mean {terms}. The agent is told with your next message."


def with_rejections(context: TurnContext, markers: list[Marker]) -> list[Marker]:
    wrong = {query.casefold(): tuple(each["terms"]) for query, each in _wrong(context).items()}
    return [replace(each, rejected=wrong.get(quoted(each).casefold(), ())) for each in markers]


def untold(context: TurnContext) -> list[Item]:
    lines = [
        f"The user says that {query} does not mean {' or '.join(map(enclosed, each['terms']))}."
        + (f" They meant {exact_in_quotes(each['meant'])}." if each["meant"] else "")
        for query, each in _wrong(context).items()
    ]
    unsent = (line for line in lines if not context.transcript.notes.have(line))
    return [Item("marker correction", line, Priority.MARKER) for line in unsent]


def _wrong(context: TurnContext) -> dict[str, dict[str, Any]]:
    key = keys.MARKERS_WRONG + context.turn.session_id
    return dict(context.store.get(key, {}, **owner_of(context.speaker)))


def owner_of(speaker: Speaker) -> dict[str, Any]:
    return {"person": speaker.person, "chat": speaker.chat}
