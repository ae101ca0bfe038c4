"""Who has asked to be left alone, and where."""

from ..core.speaker import Speaker
from . import keys
from .records import Store


def is_muted(store: Store, speaker: Speaker) -> bool:
    return bool(speaker.person) and store.get(
        keys.MUTE, False, person=speaker.person, chat=speaker.chat
    )


def set_muted(store: Store, person: str, chat: str, muted: bool) -> None:
    """Raises StoreError: someone who is told "muted" must be."""
    store.update(keys.MUTE, lambda _: muted, person=person, chat=chat, patient=True)


def all_muted(store: Store) -> list[tuple[str, str]]:
    return [
        (person, chat)
        for key, person, chat, muted in store.scan(keys.MUTE)
        if key == keys.MUTE and muted
    ]
