"""One line of `doctor`'s findings."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    stage: str
    status: Literal["ok", "off", "warn", "fail"]
    """Only `fail` makes `doctor` exit non-zero."""
    detail: str
    """For anything but `ok`: why, and the fix."""
