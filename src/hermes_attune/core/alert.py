"""A fact that a source thinks worth telling its owner unasked."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Alert:
    """A condition that holds now. A source reports it on every check for as long as it holds."""

    key: str
    """The same for the same fact, however `text` changes."""
    text: str
    """One line for a person to read."""
    kind: str = ""
    """Built in: meeting, ci, review, disk, battery, drowsiness, load."""
    since: float | None = None
    """When it happened, for news. What predates the first check is backlog and is not sent."""
    due: float | None = None
    """When the thing starts, for meetings."""
    lingering: bool = False
    """Between the level that raises it and the level that clears it: neither news nor over."""
    subject: str = ""
    """What it is about, where a turn may match it: the working directory of a CI run."""
    values: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The facts in `text`, as proactive/messages.toml names them, so that it can be translated."""
