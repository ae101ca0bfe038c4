"""The language of a person's alerts and brief. It is chosen, never guessed from their messages."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from ..core.speaker import ids_of
from ..services.profile import Profile, hermes_setting
from ..store import keys
from ..text.keywords import fold

Messages = dict[str, Any]
ENGLISH = "en"


@cache
def languages() -> dict[str, Messages]:
    return tomllib.loads(Path(__file__).with_name("messages.toml").read_text(encoding="utf-8"))


def code_of(written: str) -> str:
    """Of one of ours, given a tag such as pt-BR or its name. Otherwise empty."""
    key = fold(written).replace("_", "-").partition("-")[0].strip()
    for code, messages in languages().items():
        if key in (code, fold(messages["name"]), *messages["also"]):
            return code
    return ""


def messages_for(profile: Profile, person: str) -> Messages:
    """In the person's own language, else in Hermes' `display.language`, else in English."""
    people = ids_of(person, profile.settings().owners)
    tags = [profile.store.get(keys.LANGUAGE, "", person=each) for each in people]
    tags.append(hermes_setting(profile.home, "display", "language") if profile.host.home else "")
    return languages()[next(filter(None, (code_of(str(tag)) for tag in tags)), ENGLISH)]
