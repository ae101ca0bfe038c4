"""Leaving a failing call alone for a while, in every process."""

import math
from dataclasses import dataclass

from ...core.errors import SourceError
from ...store.keys import DAY_S
from .cache import Cache


class Resting(SourceError):
    """The last failure, in place of a new call."""

    def __init__(self, message: str, left_s: float, *, limited: bool) -> None:
        super().__init__(message, retry_after=left_s if limited else None)
        self.left_s = left_s


@dataclass(frozen=True)
class Backoff:
    cache: Cache
    prefix: str
    """The calls under one prefix share a rate limit."""
    call: str
    person: str

    def check(self, *, insist: bool = False) -> int:
        """Returns the failures in a row. `insist` overrides our rest, but never a rate limit."""
        limit, failure = self.cache.get(self._limit_key), self.cache.get(self._failure_key)
        for record in (limit, None if insist else failure):
            if record and self.cache.is_fresh(record, record.value["rest_s"]):
                left_s = record.value["rest_s"] - self.cache.age(record)
                raise Resting(record.value["error"], left_s, limited=record is limit)
        return failure.value["count"] if failure else 0

    def note(self, error: str = "", count: int = 0, rest_s: float = 0, limit_s: object = 0) -> None:
        """With no arguments, that the call works again."""
        failure = {"error": error, "count": count, "rest_s": rest_s}
        self.cache.put(self._failure_key, failure, self.person)
        if limit_s and isinstance(limit_s, int | float) and not math.isnan(limit_s):
            self.cache.put(self._limit_key, failure | {"rest_s": min(limit_s, DAY_S)}, self.person)

    @property
    def _failure_key(self) -> str:
        return f"{self.prefix}failure:{self.call}:"

    @property
    def _limit_key(self) -> str:
        return f"{self.prefix}limit:"
