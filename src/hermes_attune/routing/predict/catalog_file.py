"""Reading a list of tools from a JSON Lines file."""

from pathlib import Path

from ...core.tool import Tool
from ...text.files import UnreadableFile, read_text
from ...text.rows import Row, json_rows
from ...text.safe import encodable, quote_safe

MAX_MB = 50
MAX_TOOLS = 20_000


def read_catalog(path: str | Path) -> tuple[Tool, ...]:
    """Tools may share a name, as those of different servers do. Raises UnreadableFile."""
    numbered = json_rows(read_text(path, max_mb=MAX_MB))
    if not numbered:
        raise UnreadableFile(f'{path} has no tools; give one {{"name", "description"}} per line')
    if len(numbered) > MAX_TOOLS:
        raise UnreadableFile(f"{path} is over the limit of {MAX_TOOLS:,} tools")
    tools = []
    for row in numbered:
        try:
            tools.append(_parse(row))
        except ValueError as error:
            raise UnreadableFile(f"{path}, line {row.line}: {error}") from None
    return tuple(tools)


def _parse(row: Row) -> Tool:
    # Dropping the underscore admits MCP's own spelling, inputSchema.
    fields = {key.replace("_", ""): value for key, value in row.fields.items()}
    name = fields.get("name")
    if not isinstance(name, str) or not name.strip():
        raise ValueError('needs a "name" string')
    description, schema = fields.get("description") or "", fields.get("inputschema") or {}
    if not isinstance(description, str):
        raise ValueError(f'the "description" of {quote_safe(name, 60)} must be a string')
    if not isinstance(schema, dict):
        raise ValueError(f'the "input_schema" of {quote_safe(name, 60)} must be an object')
    return Tool(encodable(name.strip()), description, schema)
