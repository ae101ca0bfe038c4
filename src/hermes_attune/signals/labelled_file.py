"""Reading labelled messages from JSON Lines, a JSON array, CSV or TSV."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..settings.fields import normal_key, suggest
from ..text.files import UnreadableFile, read_text
from ..text.safe import quote_safe

MAX_MB = 50
_LABEL_KEYS = ("labels", "label", "states", "state")
# Spreadsheets put a title or a `sep=` line above it.
_HEADER = re.compile(r"^(?=.*\btext\b)(?=.*\b(?:label|state)s?\b).*[,;|\t].*", re.M | re.I)
# A comment at the top, and the fence of a block copied from Markdown. Line numbers are kept.
_WRAPPING = re.compile(r"\A(?:```|//|#(?!.*\btext\b)).*|\n```\s*\Z")
_HEADER_WITHIN = 5_000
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
    content = _WRAPPING.sub("", read_text(path, max_mb=MAX_MB))
    name = "standard input" if path == "-" else path
    is_json = content.lstrip().startswith(("{", "["))
    messages = []
    try:
        for line, row in _json_rows(content) if is_json else _table_rows(content):
            try:
                messages.append(_labelled(line, row, known))
            except ValueError as error:
                raise ValueError(f"line {line}: {error}") from None
    except ValueError as error:
        raise UnreadableFile(f"{name}, {error}") from None
    if not messages:
        raise UnreadableFile(f"{name} has no messages")
    return messages


def _json_rows(content: str) -> Iterator[tuple[int, object]]:
    """Objects one after another, on one line or many, inside an array or not."""
    decoder, between = json.JSONDecoder(strict=False), re.compile(r"[\s,\[\]\ufeff]*")
    at, line = 0, 1
    while True:
        gap = between.match(content, at)
        start = gap.end() if gap else at
        if start == len(content):
            return
        line += content.count("\n", at, start)
        try:
            row, at = decoder.raw_decode(content, start)
        except json.JSONDecodeError as error:
            raise ValueError(f"line {line}: not JSON ({error.msg})") from None
        except RecursionError:
            raise ValueError(f"line {line}: nested too deeply") from None
        yield line, row
        line += content.count("\n", start, at)


def _table_rows(content: str) -> Iterator[tuple[int, object]]:
    if not content.strip():
        return
    if not (lines := _HEADER.search(content, 0, _HEADER_WITHIN)):
        raise ValueError(_NO_HEADER)
    skipped = content.count("\n", 0, lines.start())
    delimiter = max(",;\t|", key=lines[0].count)
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))
    # A quote opens a field in TSV only if a spreadsheet wrote it, and then it also closes one.
    plain = delimiter == "\t" and not re.search(r'"(?:\t|$)', content, re.MULTILINE)
    reader = csv.reader(
        io.StringIO(content[lines.start() :]),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    try:
        header = [normal_key(cell) for cell in next(reader)]
        if "text" not in header or not any(key in header for key in _LABEL_KEYS):
            raise ValueError(_NO_HEADER)
        for cells in reader:
            line = skipped + reader.line_num
            if any(cell.strip() for cell in cells[len(header) :]):
                raise ValueError(f"line {line}: more cells than columns; put the text in quotes")
            if any(cell.strip() for cell in cells) and list(map(normal_key, cells)) != header:
                yield line, dict(zip(header, [*cells, *[""] * len(header)], strict=False))
    except csv.Error as error:
        raise ValueError(f"line {skipped + reader.line_num}: not CSV ({error})") from None


def _labelled(line: int, row: object, known: Collection[str]) -> Labelled:
    fields = _by_key(row)
    if not isinstance(fields.get("text"), str):
        raise ValueError('needs a "text" string')
    key = next((key for key in _LABEL_KEYS if key in fields), None)
    if key is None:
        raise ValueError('needs "labels", which is empty for a calm message')
    history = fields.get("history") or []
    if not isinstance(history, list) or not all("role" in _by_key(each) for each in history):
        raise ValueError('"history" must be a list of {"role", "content"} objects')
    judged = frozenset(known)
    if fields.get("judged") not in (None, ""):
        judged = _names(fields["judged"], known)
    judged -= _names(fields.get("borderline"), known)
    messages = [each | {"role": normal_key(str(each["role"]))} for each in map(_by_key, history)]
    return Labelled(line, fields["text"], _names(fields[key], known), judged, messages)


def _by_key(row: object) -> dict[str, Any]:
    if not isinstance(row, Mapping):
        return {}
    return {normal_key(key): value for key, value in row.items()}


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
