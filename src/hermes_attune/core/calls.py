"""A call that the agent makes to a tool, and what a check may say of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["pending", "ok", "failed", "held"]


@dataclass(frozen=True)
class ToolCall:
    name: str
    """The tool that runs, also when it is called through Hermes' `tool_call` bridge."""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    result: str = ""
    """Without the warning that Hermes wraps around outside content."""
    status: Status = "pending"
    id: str = ""
    """Empty for a call from inside an `execute_code` script."""


@dataclass(frozen=True)
class Hold:
    """The call is not run."""

    text: str
    way: Literal["answer", "refuse", "ask"] = "answer"
    """`text` is the tool's result, its error, or the question in Hermes' approval prompt."""
    reason: str = ""
    """The rule behind it, if any, in the person's words."""
