"""What the engine borrows from the program around it. Each part is optional."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol


class Unavailable(Exception):
    """A host service is switched off. The message says so in a few words."""


class Model(Protocol):
    def __call__(self, messages: Sequence[Mapping[str, str]], *, timeout: float) -> str:
        """Return a model's answer, or raise. May overrun `timeout`."""


class Search(Protocol):
    def __call__(self, query: str) -> Sequence[Mapping[str, str]]:
        """Return hits with `title`, `url` and `description`, or raise."""


class Tools(Protocol):
    def __call__(self, name: str, arguments: Mapping[str, Any]) -> str:
        """Run one of the host's tools, and return its JSON text."""


@dataclass(frozen=True)
class Host:
    home: Path | None = None
    """Hermes' home: config.yaml, .env, state.db, skills."""
    model: Model | None = None
    search: Search | None = None
    tools: Tools | None = None
    timezone: Callable[[], str] = str
    secrets: Callable[[str], str] | None = None
    skips_approvals: Callable[[], bool] = bool
    """Whether a call that is sent for approval would run unasked, as in YOLO mode."""
    tool_entries: Callable[[], list[Any]] = list
    """The tool list of the turn being prepared, for when no request has been seen yet."""

    def secret(self, name: str) -> str:
        """Read a variable: through the host if it can, else from the home's .env first."""
        if self.secrets:
            return self.secrets(name)
        if self.home and (self.home / ".env").is_file():
            from dotenv import dotenv_values

            values = dotenv_values(self.home / ".env", encoding="utf-8-sig", interpolate=False)
            if value := values.get(name):
                return value
        return os.environ.get(name, "")
