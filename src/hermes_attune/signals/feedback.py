"""A person's word that a nudge was mistaken."""

from ..core.speaker import Speaker
from ..store import Store, journal, keys

NUDGE_PREFIX = "nudge:"
_TURNS_BACK = 20


def marked_wrong(store: Store, speaker: Speaker) -> dict[str, int]:
    return store.get(keys.MARKED_WRONG, {}, person=speaker.person) if speaker.person else {}


def clear(store: Store, speaker: Speaker) -> None:
    store.delete(keys.MARKED_WRONG, person=speaker.person)


def last_nudged(store: Store, speaker: Speaker) -> list[str]:
    """The states behind the last nudge that reached the model in this chat."""
    for entry in journal.of_speaker(store, speaker.person, speaker.chat, _TURNS_BACK):
        names = [name for name in entry.details.get("items", ()) if name.startswith(NUDGE_PREFIX)]
        if names and entry.delivered:
            return [name.removeprefix(NUDGE_PREFIX) for name in names]
    return []


def mark_wrong(store: Store, speaker: Speaker, states: list[str]) -> None:
    """Raise this person's threshold for each state, in every chat. Raises StoreError."""

    def count(counts: dict[str, int] | None) -> dict[str, int]:
        counts = counts or {}
        return counts | {state: counts.get(state, 0) + 1 for state in states}

    store.update(keys.MARKED_WRONG, count, person=speaker.person, patient=True)
