"""Reading a list of tools from a JSON Lines file."""

import json
from pathlib import Path

from ...core.tool import Tool
from ...text.files import UnreadableFile, read_text
from ...text.safe import encodable, quote_safe

MAX_MB = 50
MAX_TOOLS = 20_000


def read_catalog(path: str | Path) -> tuple[Tool, ...]:
    """Tools may share a name, as those of different servers do. Raises UnreadableFile."""
    lines = (line.strip().lstrip("\ufeff") for line in read_text(path, max_mb=MAX_MB).split("\n"))
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line]
    if not numbered:
        raise UnreadableFile(f'{path} has no tools; give one {{"name", "description"}} per line')
    if len(numbered) > MAX_TOOLS:
        raise UnreadableFile(f"{path} is over the limit of {MAX_TOOLS:,} tools")
    tools = []
    for number, line in numbered:
        try:
            tools.append(_parse(line))
        except ValueError as error:
            raise UnreadableFile(f"{path}, line {number}: {error}") from None
    return tuple(tools)


def _parse(line: str) -> Tool:
    try:
        row = json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON ({error.msg}); give one tool per line") from None
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if not isinstance(row, dict):
        raise ValueError('needs an object with a "name"; give one tool per line')
    # Dropping the underscore admits MCP's own spelling, inputSchema.
    fields = {key.strip().lower().replace("_", ""): value for key, value in row.items()}
    name = fields.get("name")
    if not isinstance(name, str) or not name.strip():
        raise ValueError('needs a "name" string')
    description, schema = fields.get("description") or "", fields.get("inputschema") or {}
    if not isinstance(description, str):
        raise ValueError(f'the "description" of {quote_safe(name, 60)} must be a string')
    if not isinstance(schema, dict):
        raise ValueError(f'the "input_schema" of {quote_safe(name, 60)} must be an object')
    return Tool(encodable(name.strip()), description, schema)
