"""Which calls a turn needs from a source, and the cache key of each."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...core.labels import STATES
from ...services.zones import zone_name
from ..protocol import SourceTurn
from .registered import DEFAULT_TTL_S, Registered, digest


@dataclass
class Need:
    entry: Registered
    method: str
    person: str
    fresh_s: float
    directory: str = ""
    variant: str = ""
    """Whatever else the answer depends on."""
    arguments: tuple[object, ...] = ()
    asked: float = 0.0
    """How surely the message asks about this source; 0 if it does not."""
    covers: "Need | None" = None
    """The scheduled poll whose facts this answer includes."""

    def __post_init__(self) -> None:
        depends_on = digest(f"{self.directory}\0{self.variant}")
        self.key = f"{self.entry.prefix}{self.method}:{depends_on}:"

    @property
    def triggered(self) -> bool:
        """Caused by this message, rather than by the schedule."""
        return bool(self.asked or self.arguments)


def covered_key(entry: Registered, answer: str) -> str:
    """Of what `poll` said when this answer was made."""
    return f"{entry.prefix}covered:{digest(answer)}:"


class Signals(dict[str, bool]):
    """Every state, and the topics that fired. Any other name reads as False."""

    def __missing__(self, name: str) -> bool:
        return False


def standing(entry: Registered, method: str, person: str, cwd: str) -> Need:
    """A `poll` or `alerts`, which depends on no message."""
    fresh_s = entry.poll_interval or entry.ttl or DEFAULT_TTL_S
    return Need(entry, method, person, fresh_s, cwd if entry.traits.per_directory else "")


def triggered(
    entry: Registered,
    turn: SourceTurn,
    topics: Mapping[str, float],
    mentioned: Mapping[str, float] | None = None,
) -> list[Need]:
    mentioned = mentioned or {}
    topics = {**topics, **mentioned}
    fired = {**turn.signals, **topics}
    if not fired:
        return []
    own = {name: p for name, p in fired.items() if name in entry.topics or name in mentioned}
    asked, person = max(own.values(), default=0.0), turn.speaker.person
    directory = turn.cwd if entry.traits.per_directory else ""
    needs = []

    def add(method: str, variant: str, *arguments: object) -> None:
        needs.append(Need(entry, method, person, entry.ttl, directory, variant, arguments, asked))

    if "fetch" in entry.methods and entry.by_message and (own or not entry.topics):
        add("fetch", f"{person} {turn.speaker.chat} {turn.cwd} {turn.typed}", turn, dict(topics))
    elif "fetch" in entry.methods and (own or not entry.topics):
        # Other topics are left out, so that they do not split the cache.
        relevant = own or dict(topics)
        variant = f"{zone_name(turn.zone)} {turn.room} {entry.traits.variant(turn)}"
        add("fetch", f"{person} {variant} {sorted(relevant)}", turn, relevant)
        if own and entry.built_in and entry.poll_interval and entry.traits.covers_poll(turn, own):
            needs[-1].covers = standing(entry, "poll", person, turn.cwd)
    elif "poll" in entry.methods and own:
        add("poll", "")
    if "on_signals" in entry.methods:
        signals = Signals(dict.fromkeys(STATES, False) | dict.fromkeys(fired, True))
        add("on_signals", f"{person} {sorted(fired)}", signals)
    return needs
