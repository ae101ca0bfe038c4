"""Running another program, bounded in time and output, and never outliving this one."""

import atexit
import contextlib
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..core.errors import SourceError

TIMEOUT_S = 8.0
MAX_MB = 4

_running: set["subprocess.Popen[bytes]"] = set()
_running_lock = threading.Lock()
_exiting = threading.Event()


class Interrupted(SourceError):
    """We ended the program because this process is exiting, which is no fault of the source."""


@dataclass(frozen=True)
class Finished:
    code: int
    output: str
    errors: str


def run(name: str, arguments: Sequence[str], environment: Mapping[str, str]) -> Finished:
    """Raises SourceError, which calls the program `name`."""
    limit = MAX_MB * 1024 * 1024
    # Files, since a pipe stays open for as long as any process that the child started.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                arguments,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                env=environment,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            with supervised(process):
                code = process.wait(TIMEOUT_S)
        except subprocess.TimeoutExpired:
            raise SourceError(f"{name} did not finish within {TIMEOUT_S:g} s") from None
        except OSError as error:
            raise SourceError(f"{name} cannot be run: {error.strerror}") from None
        output.seek(0)
        errors.seek(0)
        if len(data := output.read(limit + 1)) > limit:
            raise SourceError(f"{name} printed more than the limit of {MAX_MB} MB")
        return Finished(code, _text(data), _text(errors.read(65_536)))


@contextlib.contextmanager
def supervised(process: "subprocess.Popen[bytes]") -> Iterator[None]:
    """Ends the process and its children when the block is left, or when Python exits."""
    with _running_lock:
        _running.add(process)
    try:
        yield
    finally:
        _stop(process)
        with _running_lock:
            _running.discard(process)
    if _exiting.is_set():
        raise Interrupted("it was ended at exit")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is not None:
        return
    import psutil

    children = []
    with contextlib.suppress(psutil.Error):
        children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    for child in children:
        with contextlib.suppress(psutil.Error):
            child.kill()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(1)


@atexit.register
def _stop_all() -> None:
    _exiting.set()
    with _running_lock:
        processes = list(_running)
    for process in processes:
        _stop(process)


def _text(data: bytes) -> str:
    return data.decode("utf-8", "replace")
