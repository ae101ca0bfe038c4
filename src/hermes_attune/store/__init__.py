"""SQLite: the journal, per-person state, caches and events."""

from .database import StoreError
from .records import DryStore, Event, Store

__all__ = ["DryStore", "Event", "Store", "StoreError"]
