"""Who has asked to be left alone, and where."""

from ..speaker import Speaker
from .records import Store

_KEY = "mute"


def is_muted(store: Store, speaker: Speaker) -> bool:
    return bool(speaker.person) and store.get(_KEY, False, person=speaker.person, chat=speaker.chat)


def set_muted(store: Store, person: str, chat: str, muted: bool) -> None:
    """Raises StoreError: someone who is told "muted" must be."""
    store.update(_KEY, lambda _: muted, person=person, chat=chat, patient=True)


def all_muted(store: Store) -> list[tuple[str, str]]:
    return [
        (person, chat) for key, person, chat, muted in store.scan(_KEY) if key == _KEY and muted
    ]
