"""`${NAME}` in a custom source's settings, filled from Hermes' .env and kept out of its output."""

import re
from collections.abc import Mapping
from typing import Any

from ...core.errors import SourceError
from ...core.host import Host

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SHORTEST_SECRET = 6


class Variables:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._used: set[str] = set()

    def fill(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: self.fill(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self.fill(each) for each in value]
        return _VARIABLE.sub(self._look_up, value) if isinstance(value, str) else value

    def mask(self, text: str) -> str:
        for value in sorted(self._used, key=len, reverse=True):
            text = text.replace(value, "…")
        return text

    def _look_up(self, found: re.Match[str]) -> str:
        value = self._host.secret(found[1])
        if not value:
            raise SourceError(f"{found[1]} is not set; add it to Hermes' .env")
        if len(value) >= _SHORTEST_SECRET:
            self._used.add(value)
        return value
