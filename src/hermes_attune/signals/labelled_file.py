"""Reading labelled messages from JSON Lines, a JSON array, CSV or TSV."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from ..settings.fields import normal_key, suggest
from ..text.files import UnreadableFile, read_text
from ..text.rows import Row, is_json, json_rows, read_history, table_rows
from ..text.safe import quote_safe

MAX_MB = 50
_LABEL_KEYS = ("labels", "label", "states", "state")
_COLUMNS = ("text", "(?:label|state)s?")
_NO_HEADER = 'the header row must name a "text" and a "labels" column'
_NO_LABEL = frozenset({"", "-", "_", "none", "neutral", "calm"})


@dataclass(frozen=True)
class Labelled:
    line: int
    text: str
    labels: frozenset[str]
    judged: frozenset[str]
    history: list[dict[str, Any]]


def read_labelled(path: str, known: Collection[str]) -> list[Labelled]:
    """Raises UnreadableFile at the first bad row: a score over part of a file would mislead."""
    content = read_text(path, max_mb=MAX_MB)
    name = "standard input" if path == "-" else path
    rows = json_rows(content) if is_json(content) else list(table_rows(content, _COLUMNS))
    if not rows:
        has_no_table = content.strip() and not is_json(content)
        raise UnreadableFile(f"{name} has no messages" + f": {_NO_HEADER}" * bool(has_no_table))
    messages = []
    for row in rows:
        try:
            messages.append(_labelled(row, known))
        except ValueError as error:
            raise UnreadableFile(f"{name}, line {row.line}: {error}") from None
    if not any(message.text.strip() for message in messages):
        raise UnreadableFile(f'{name} has no messages: its "text" is empty in every row')
    return messages


def _labelled(row: Row, known: Collection[str]) -> Labelled:
    fields = row.fields
    if not isinstance(fields.get("text"), str):
        raise ValueError('needs a "text" string')
    key = next((key for key in _LABEL_KEYS if key in fields), None)
    if key is None:
        raise ValueError('needs "labels", which is empty for a calm message')
    judged = frozenset(known)
    if fields.get("judged") not in (None, ""):
        judged = _names(fields["judged"], known)
    judged -= _names(fields.get("borderline"), known)
    history = read_history(fields.get("history"))
    return Labelled(row.line, fields["text"], _names(fields[key], known), judged, history)


def _names(value: object, known: Collection[str]) -> frozenset[str]:
    items = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError("labels must be names, in a list or a string")
    names: set[str] = set()
    for item in items:
        # Data frames write a list into a cell as ['a', 'b'].
        for part in re.split(r"[,;|+]", re.sub(r"""[\[\]'"]""", "", str(item))):
            whole = normal_key(part)
            names |= {whole} if whole in known else set(map(normal_key, part.split()))
    if unknown := names - _NO_LABEL - set(known):
        name = min(unknown)
        raise ValueError(f'there is no state "{quote_safe(name, 40)}"; {suggest(name, known)}')
    return frozenset(names.intersection(known))
