"""One message, with who wrote it, where and when."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Turn:
    """A message to prepare. With only `text`, it is the local user's first message."""

    text: str
    _: KW_ONLY
    history: Sequence[Mapping[str, Any]] = ()
    """Earlier messages, oldest first, each with `role` and `content`. Not this one."""
    platform: str = "cli"
    sender_id: str = ""
    chat_id: str = ""
    chat_type: str = ""
    """`dm` only for a chat that is known to be one-to-one."""
    shared: bool = False
    """Several people write into this one conversation."""
    session_id: str = ""
    turn_id: str = ""
    cwd: str = ""
    now: float = field(default_factory=time.time)
    """Unix seconds."""
