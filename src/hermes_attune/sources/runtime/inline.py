"""Running a coroutine that never suspends, without the cost of asyncio."""

from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


def run_inline(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as finished:
        answer: T = finished.value
        return answer
    coroutine.close()
    raise RuntimeError("the source waited on an event loop, though it says that it needs none")
