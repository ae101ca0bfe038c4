"""A prediction as `explain` prints it, and the file of tools that it may be given."""

from collections.abc import Sequence
from pathlib import Path

from ...core.briefing import Route
from ...core.tool import Tool
from ...formats.transcript import Exchange
from ...formats.wrappers import unwrap
from ...services.profile import Profile
from ...text.files import UnreadableFile, read_text
from ...text.rows import Row, json_rows
from ...text.safe import encodable, quote_safe
from ..advice import describe
from .classifier import shipped
from .prediction import Prediction, predict
from .tool_choice import index_of

MAX_MB = 50
MAX_TOOLS = 20_000


def explain_route(
    text: str, history: Sequence[Exchange], profile: Profile, catalog: Sequence[Tool] | None
) -> Route:
    """With a catalog, its tools alone are ranked, and the confidence is the best one's match."""
    typed = unwrap(text) or ""
    if catalog is None:
        prediction = predict(typed, history, home=profile.host.home)
    else:
        ranked = dict(index_of(catalog).whole_catalog.rank(shipped().read(typed, history)))
        prediction = Prediction((), max(ranked.values(), default=0.0), tuple(ranked))
    return describe(prediction)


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
