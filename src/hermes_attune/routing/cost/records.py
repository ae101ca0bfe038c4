"""The ledger's two kinds of row: a request with its token counts, and a tool that really ran."""

import json
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from ...core.speaker import Speaker
from ...store import Store, keys

REQUEST = "routing.request"
CALL = "routing.call"


@dataclass(frozen=True)
class Origin:
    session_id: str
    turn_id: str
    speaker: Speaker


@dataclass(slots=True)
class Sent:
    """One answered request. Token counts are the provider's; sizes in characters are ours."""

    mode: str = ""
    model: str = ""
    step: int = 0
    """Its number within the turn."""
    automated: bool = False
    fork: bool = False
    full_list: str = ""
    sent_list: str = ""
    """Digests of the tool list. Empty here if nothing was folded."""
    list_chars: int = 0
    """Of the full list."""
    saved_chars: int = 0
    note_chars: int = 0
    held_chars: int = 0
    repeat: bool = False
    """It was made only because the calls of the one before were held."""
    total_chars: int = 0
    """Measured on short requests only, to learn how many characters make a token."""
    fresh_tokens: int = 0
    read_tokens: int = 0
    write_tokens: int = 0
    output_tokens: int = 0

    @property
    def prompt_tokens(self) -> int:
        return self.fresh_tokens + self.read_tokens + self.write_tokens

    @property
    def added_chars(self) -> int:
        return self.note_chars + self.held_chars


@dataclass(slots=True)
class Called:
    tool: str = ""
    toolset: str = ""
    step: int = 0
    judged: bool = False
    """The turn had a prediction."""
    predicted: bool = False
    held: bool = False
    """The call was held, so this is no use of the tool."""


class Row(NamedTuple):
    at: float
    session_id: str
    turn_id: str


_FIELDS: dict[type, list[str]] = {kind: [f.name for f in fields(kind)] for kind in (Sent, Called)}


def record(store: Store, origin: Origin, what: Sent | Called) -> None:
    store.add_event(
        REQUEST if isinstance(what, Sent) else CALL,
        {name: value for name in _FIELDS[type(what)] if (value := getattr(what, name))},
        turn_id=origin.turn_id,
        session_id=origin.session_id,
        person=origin.speaker.person,
        chat=origin.speaker.chat,
    )


def requests(store: Store, since: float = 0.0, limit: int = -1) -> list[tuple[Row, Sent]]:
    """The latest `limit`, oldest first."""
    return _read(store, REQUEST, Sent, since, limit)


def calls(store: Store, since: float = 0.0) -> list[tuple[Row, Called]]:
    return _read(store, CALL, Called, since, -1)


def _read(store: Store, kind: str, shape: type, since: float, limit: int) -> list[tuple[Row, Any]]:
    rows = store.read(
        "SELECT at, session_id, turn_id, data FROM events WHERE kind = ? AND at >= ?"
        " ORDER BY at DESC, id DESC LIMIT ?",
        (kind, since, limit),
    )
    return [(Row(*row), keys.load(shape, json.loads(data))) for *row, data in reversed(rows)]
