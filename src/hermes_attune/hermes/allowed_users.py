"""The people whom Hermes' gateway already lets in."""

import contextlib
import json
import os
import re
from pathlib import Path

from . import compat

_ALLOW_LIST = re.compile(r"(?!GATEWAY_|\w+_GROUP_)(\w+)_ALLOWED_USERS")


def allowed_users(home: Path) -> list[str]:
    """As `platform:id`, from its allow-lists and from those it has paired with."""
    found = []
    variables = {**os.environ, **compat.build_profile_secret_scope(home)}
    for name, listed in variables.items():
        if platform := _ALLOW_LIST.fullmatch(name):
            prefix = {"QQ": "qqbot"}.get(platform[1], platform[1].lower())
            found += [f"{prefix}:{each}" for each in re.findall(r"[^\s,*]+", listed)]
    for folder in (home / "platforms" / "pairing", home / "pairing"):
        for path in sorted(folder.glob("*-approved.json")):
            with contextlib.suppress(OSError, ValueError):
                platform_name = path.name.removesuffix("-approved.json")
                found += [f"{platform_name}:{each}" for each in json.loads(path.read_bytes())]
    return list(dict.fromkeys(found))
