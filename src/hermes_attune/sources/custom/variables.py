"""`${NAME}` in a custom source's settings, filled from Hermes' .env and kept out of its output."""

import re
from collections.abc import Mapping
from typing import Any

from ...core.host import Host
from ...services.http import with_secrets

_SHORTEST_SECRET = 6


def filled(written: Any, host: Host) -> Any:
    if isinstance(written, Mapping):
        return {key: filled(each, host) for key, each in written.items()}
    if isinstance(written, list | tuple):
        return [filled(each, host) for each in written]
    return with_secrets(written, host) if isinstance(written, str) else written


def masked(text: str, written: object, host: Host) -> str:
    secrets = (host.secret(name).strip() for name in re.findall(r"\$\{(\w+)\}", repr(written)))
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "…") if len(secret) >= _SHORTEST_SECRET else text
    return text
