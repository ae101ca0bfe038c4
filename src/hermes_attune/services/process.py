"""Running another program, bounded in time and output, and never outliving this one."""

import atexit
import contextlib
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..core.errors import SourceError

TIMEOUT_S = 8.0
_CHECK_EVERY_S = 0.02
_MAX_ERRORS_BYTES = 4 * 1024 * 1024

_running: set["subprocess.Popen[bytes]"] = set()
_exiting = threading.Event()


class Interrupted(SourceError):
    """We ended the program because this process is exiting, which is no fault of the source."""


class Overdue(SourceError):
    def __init__(self, limit_s: float, name: str = "") -> None:
        super().__init__(f"no answer{name and ' from '}{name} in {limit_s:g} s")


@dataclass(frozen=True)
class Finished:
    code: int
    raw_output: bytes
    raw_errors: bytes

    @property
    def output(self) -> str:
        return self.raw_output.decode("utf-8", "replace")

    @property
    def errors(self) -> str:
        return self.raw_errors.decode("utf-8", "replace")


def run(
    name: str,
    arguments: Sequence[str],
    environment: Mapping[str, str],
    *,
    cwd: Path | None = None,
    timeout_s: float = TIMEOUT_S,
    max_kb: int = 4_096,
) -> Finished:
    """Raises SourceError, which calls the program `name`."""
    deadline, limit = time.monotonic() + timeout_s, max_kb * 1024
    # Files, since a pipe stays open for as long as any process that the child started.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                arguments,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                cwd=cwd,
                env=environment,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise SourceError(f"cannot run {name}: {error.strerror}") from None
        _running.add(process)
        try:
            while True:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_CHECK_EVERY_S)
                if _exiting.is_set():
                    raise Interrupted("it was ended at exit")
                if _size(output) > limit or _size(errors) > _MAX_ERRORS_BYTES:
                    raise SourceError(f"what {name} printed is over the limit of {max_kb:,} KB")
                if process.returncode is not None:
                    break
                if time.monotonic() > deadline:
                    raise Overdue(timeout_s, name)
        finally:
            _stop(process)
            _running.discard(process)
        output.seek(0)
        errors.seek(0)
        return Finished(process.returncode, output.read(limit), errors.read(_MAX_ERRORS_BYTES))


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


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
    for process in _running.copy():
        _stop(process)
