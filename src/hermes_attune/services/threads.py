"""Work that may hang, kept off the turn's thread."""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def spawn(work: Callable[[], T], name: str) -> Future[T]:
    """Run `work` on a daemon thread of its own.

    A pool would be joined at exit, and its queue would let one hung call hold up the next.
    The context is copied because Hermes keeps the active profile in a context variable.
    """
    future: Future[T] = Future()

    def run() -> None:
        if not future.set_running_or_notify_cancel():
            return
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)
        except BaseException as error:
            future.set_exception(RuntimeError(f"stopped by {type(error).__name__}"))

    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=(run,), name=f"attune-{name}", daemon=True).start()
    return future
