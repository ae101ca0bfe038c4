"""SQLite: the journal, per-person state, caches and events."""

from .database import StoreError
from .records import Event, Store

__all__ = ["Event", "Store", "StoreError"]
