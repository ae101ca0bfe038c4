"""Calling a source's method under a deadline, whatever the method does."""

import asyncio
import inspect
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any

from ...core.errors import SourceError
from ...services.process import Overdue
from ...services.threads import spawn
from .registered import Registered

CALL_TIMEOUT_S = 10.0
MAX_STUCK_CALLS = 4
"""A thread cannot be stopped, so a source with this many overdue calls is given no more."""


class Caller:
    """A plain method gets a thread for each call. A source's async ones share one event loop,
    since it may keep a connection or a lock that belongs to its loop.
    """

    def __init__(self, entry: Registered) -> None:
        self.entry = entry
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._stuck: list[Future[Any]] = []

    def call(self, method: str, *arguments: object, **named: object) -> Any:
        """Raises SourceError after CALL_TIMEOUT_S."""
        with self._lock:
            self._stuck = [call for call in self._stuck if not call.done()]
            if len(self._stuck) >= MAX_STUCK_CALLS:
                raise SourceError("its earlier calls never ended; restart Hermes")
        call = self._start(partial(getattr(self.entry.source, method), *arguments, **named))
        if not wait([call], CALL_TIMEOUT_S).done:
            if not call.cancel():
                with self._lock:
                    self._stuck.append(call)
            raise Overdue(CALL_TIMEOUT_S)
        return call.result()

    def _start(self, work: "partial[Any]") -> Future[Any]:
        if inspect.iscoroutinefunction(work.func):
            return asyncio.run_coroutine_threadsafe(_contained(work), self._own_loop())
        return spawn(lambda: self._resolve(work()), self.entry.name)

    def _resolve(self, answer: Any) -> Any:
        """A plain function may still give back something to await."""
        if not inspect.isawaitable(answer):
            return answer
        pending = asyncio.wait_for(_contained(lambda: answer), CALL_TIMEOUT_S)
        return asyncio.run_coroutine_threadsafe(pending, self._own_loop()).result()

    def _own_loop(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._loop is None:
                self._loop = loop = _new_loop()
                spawn(partial(_serve, loop), self.entry.name)
                # Calls in progress hold this object, so the loop outlives the last of them.
                weakref.finalize(self, loop.call_soon_threadsafe, loop.stop).atexit = False
            return self._loop


class _DaemonExecutor(ThreadPoolExecutor):
    """For `asyncio.to_thread` and name lookups: the usual pool is joined when Python exits."""

    def submit(self, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return spawn(partial(work, *args, **kwargs), "source-worker")


def _new_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(_DaemonExecutor())
    return loop


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    # Leaving the runner cancels the tasks that the source left behind.
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()


async def _contained(work: Callable[[], Any]) -> Any:
    try:
        return await work()
    except (SystemExit, KeyboardInterrupt) as error:  # these would end the loop
        raise RuntimeError(f"stopped by {type(error).__name__}") from None
