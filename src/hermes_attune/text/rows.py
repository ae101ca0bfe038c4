"""Reading the rows of a JSON Lines file, a JSON array, CSV or TSV."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .safe import encodable

# A comment at the top, and the fence of a block copied from Markdown. Line numbers are kept.
_WRAPPING = re.compile(r"\A(?:```|//|#(?!.*\btext\b)).*|\n```\s*\Z")
_BETWEEN_OBJECTS = re.compile(r"[\s,\ufeff]*")  # joined files may each bring a BOM
_BETWEEN_ITEMS = re.compile(r"[\s,\[\]\ufeff]*")
_HEADER_WITHIN = 5_000


class Row(NamedTuple):
    line: int
    value: object = None
    error: str = ""

    @property
    def fields(self) -> dict[str, Any]:
        """Raises ValueError if the row could not be read. Empty if it is no object."""
        if self.error:
            raise ValueError(self.error)
        return by_key(self.value)


def normal_key(written: object) -> str:
    return str(written).strip().lower().replace("-", "_").replace(" ", "_")


def by_key(value: object) -> dict[str, Any]:
    """A key that is already spelled right wins over a look-alike."""
    if not isinstance(value, Mapping):
        return {}
    return {normal_key(key): each for key, each in value.items()} | dict(value)


def read_history(value: object) -> list[dict[str, Any]]:
    """A row's earlier messages. Raises ValueError."""
    messages = list(map(by_key, value)) if isinstance(value, list) else []
    if (value and not messages) or not all(isinstance(m.get("role"), str) for m in messages):
        raise ValueError('"history" must be a list of {"role", "content"} objects')
    return [each | {"role": normal_key(each["role"])} for each in messages]


def is_json(content: str) -> bool:
    return _WRAPPING.sub("", content).lstrip().startswith(("{", "["))


def json_rows(content: str) -> list[Row]:
    """Objects on one line or many, inside an array or not. A bad line spoils only itself."""
    content = _WRAPPING.sub("", content)
    in_array = content.lstrip().startswith("[")
    rows = list(_values(content, 1, _BETWEEN_ITEMS if in_array else _BETWEEN_OBJECTS))
    if in_array or not (rows and rows[-1].error):
        return rows
    # Not `splitlines`: JSON strings may hold a raw U+2028.
    rows = []
    for number, line in enumerate(content.split("\n"), 1):
        found = list(_values(line, number, _BETWEEN_OBJECTS))
        rows += found[-1:] if found and found[-1].error else found
    return rows


def table_rows(content: str, columns: Sequence[str]) -> Iterator[Row]:
    """The header is the first line that each pattern of `columns` is found in.

    Spreadsheets put a title or a `sep=` line above it. With no header there are no rows.
    """
    content = _WRAPPING.sub("", content)
    named = "".join(rf"(?=.*\b{column}\b)" for column in columns)
    found = re.search(rf"^{named}.*[,;|\t].*", content[:_HEADER_WITHIN], re.M | re.I)
    if not found:
        return
    skipped, delimiter = content.count("\n", 0, found.start()), max(",;\t|", key=found[0].count)
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))
    # A quote opens a field in TSV only if a spreadsheet wrote it, and then it also closes one.
    plain = delimiter == "\t" and not re.search(r'"(?:\t|$)', content, re.MULTILINE)
    reader = csv.reader(
        io.StringIO(content[found.start() :]),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    try:
        header = list(map(normal_key, next(reader)))
        for cells in reader:
            line = skipped + reader.line_num
            if any(cell.strip() for cell in cells[len(header) :]):
                yield Row(line, error="more cells than columns; put the text in quotes")
            elif any(cell.strip() for cell in cells) and list(map(normal_key, cells)) != header:
                yield Row(line, dict(zip(header, [*cells, *[""] * len(header)], strict=False)))
    except csv.Error as error:
        yield Row(skipped + reader.line_num, error=f"not CSV ({error})")


def _values(content: str, line: int, between: re.Pattern[str]) -> Iterator[Row]:
    """Up to and with the first that is not JSON."""
    decoder, start, end = json.JSONDecoder(strict=False), 0, 0
    while (gap := between.match(content, end)) and gap.end() < len(content):
        line, start = line + content.count("\n", start, gap.end()), gap.end()
        try:
            value, end = decoder.raw_decode(content, start)
        except (json.JSONDecodeError, RecursionError) as error:
            cause = getattr(error, "msg", "nested too deeply")
            yield Row(line, error=f"not JSON ({cause})")
            return
        whole = encodable(written := content[start:end]) == written
        yield Row(line, value, "" if whole else "not UTF-8 text; save the file as UTF-8")
