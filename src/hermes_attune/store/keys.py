"""Every key of the store's `state` table. A released name never changes."""

from collections.abc import Mapping
from typing import Any, Literal, TypeVar

HOUR_S = 3_600
DAY_S = 86_400

T = TypeVar("T")
Scope = Literal["install", "person", "chat"]


class Key(str):
    """`KEY + text` is one of a family of keys, such as a conversation's own."""

    scope: Scope
    """Whose it is, and so whose `forget` erases it. `chat` is one person's in one chat."""
    ttl_s: float | None
    """None if it stays until it is forgotten, or if a setting gives its lifetime."""
    spared: bool
    """`forget` leaves it."""
    chosen: bool
    """A person set it, so it must outlast a locked or damaged store."""

    def __new__(
        cls,
        name: str,
        scope: Scope = "chat",
        ttl_s: float | None = None,
        spared: bool = False,
        chosen: bool = False,
    ) -> "Key":
        key = super().__new__(cls, name)
        key.scope, key.ttl_s, key.spared, key.chosen = scope, ttl_s, spared, chosen
        return key

    def __add__(self, member: str) -> "Key":
        return Key(f"{self}{member}", self.scope, self.ttl_s, self.spared)

    def row(self, person: str, chat: str) -> tuple[str, str, str]:
        wide = self.scope == "install"
        return str(self), "" if wide else person, chat if self.scope == "chat" else ""


PRUNED_AT = Key("pruned_at", "install")
SAFEGUARDS = Key("safeguards", "install", spared=True)
FORGOTTEN_AT = Key("forgotten:", "install", 30 * DAY_S, spared=True)
# Being forgotten must not end the quiet.
MUTE = Key("mute", spared=True, chosen=True)
SNOOZE = Key("proactive:snooze", "person", spared=True, chosen=True)
TIMEZONE = Key("timezone", "person", chosen=True)
GROUP_TIMEZONE = Key("timezone:group", chosen=True)
LANGUAGE = Key("language", "person", chosen=True)

MOOD = Key("mood")
MARKED_WRONG = Key("marked_wrong", "person")

RULE_REMINDERS = Key("rules:added:")

MARKER_CALLS = Key("markers:calls", ttl_s=HOUR_S)
MARKER_ANSWERS = Key("markers:found:")
MARKER_READINGS = Key("markers:readings", ttl_s=DAY_S)
MARKERS_WRONG = Key("markers:wrong:", ttl_s=DAY_S)

SOURCES = Key("source:", ttl_s=DAY_S)

ALERT_LOG = Key("proactive:alerts", "install")
BRIEF = Key("proactive:brief", "install")
OFFERS = Key("proactive:offers", "person")
OUTBOX = Key("proactive:outbox", "person", DAY_S)
WORK_SESSION = Key("proactive:stretch", ttl_s=DAY_S)

# Without its plan a conversation would unfold, and lose its prompt cache.
FOLDING_PLANS = Key("routing:plan:", "install", spared=True)
TOOL_LISTS = Key("routing:tools:", "install")
LATEST_TOOL_LISTS = Key("routing:latest:", "install")


def spared_keys() -> list[Key]:
    return [key for key in globals().values() if isinstance(key, Key) and key.spared]


def chosen_keys() -> list[Key]:
    return [key for key in globals().values() if isinstance(key, Key) and key.chosen]


def load(shape: type[T], saved: Mapping[str, Any]) -> T:
    """A stored dataclass. Fields that another release wrote, and this one lacks, are ignored."""
    known = shape.__dataclass_fields__  # type: ignore[attr-defined]
    return shape(**{name: value for name, value in saved.items() if name in known})
