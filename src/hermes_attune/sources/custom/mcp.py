"""A tool or resource of an MCP server that Hermes has configured, as a source."""

import json
import re

from ...core.errors import SourceError
from ...services.profile import Profile
from ...settings.sources import CustomOptions
from ..protocol import BuiltInSource
from .variables import filled, masked

MAX_REPLY_CHARS = 1_000_000


class McpSource(BuiltInSource):
    remote = True

    def __init__(self, options: CustomOptions, profile: Profile) -> None:
        self._host = profile.host
        self._server, self._tool = options.mcp, options.tool or "read_resource"
        self._arguments = options.arguments if options.tool else {"uri": options.resource}

    def poll(self) -> str | None:
        if self._host.tools is None:
            raise SourceError("MCP sources need Hermes; run this with `hermes attune`")
        name = f"mcp__{_as_hermes_names(self._server)}__{_as_hermes_names(self._tool)}"
        written = self._host.tools(name, filled(self._arguments, self._host))
        if len(written) > MAX_REPLY_CHARS:
            raise SourceError(f"its reply is over the limit of {MAX_REPLY_CHARS:,} characters")
        reply = json.loads(written)
        if "error" in reply:
            raise SourceError(self._mask(self._explain(str(reply["error"]), name)))
        result = reply.get("result")
        if result is None or isinstance(result, str):
            return result and self._mask(result)
        return self._mask(json.dumps(result, ensure_ascii=False))

    def _mask(self, text: str) -> str:
        return masked(text, self._arguments, self._host)

    def _explain(self, error: str, name: str) -> str:
        if error != f"Unknown tool: {name}":
            return error
        what = "resources" if self._tool == "read_resource" else f"tool {self._tool}"
        return (
            f"Hermes has no {what} from an MCP server named {self._server}; "
            f"check it with `hermes mcp test {self._server}`"
        )


def _as_hermes_names(part: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", part)
