"""A program's output as a source. No shell reads the arguments."""

import locale
import os
import re
import subprocess
import time
from concurrent.futures import wait
from pathlib import Path
from typing import IO

from ...core.errors import SourceError
from ...services.process import supervised
from ...services.profile import Profile
from ...services.threads import spawn
from ...settings.custom_sources import CustomOptions
from ...text.files import UnreadableFile, decode
from ..protocol import BuiltInSource
from ..runtime import calls
from .variables import Variables

MAX_OUTPUT_BYTES = 64 * 1024
# Hermes loads every provider's key into its own environment.
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|^ATTUNE_", re.IGNORECASE)


class CommandSource(BuiltInSource):
    remote = True

    def __init__(self, options: CustomOptions, profile: Profile) -> None:
        self._command = options.command
        self._host = profile.host
        self.identity = repr(options.command)

    def poll(self) -> str | None:
        variables = Variables(self._host)
        program, *arguments = variables.fill(self._command)
        try:
            process = self._start([str(Path(program).expanduser()), *arguments])
        except OSError as error:
            raise SourceError(f"cannot run {self._command[0]}: {error.strerror}") from None
        output, complaint = _finish(process)
        if process.returncode:
            last_line = variables.mask(complaint).strip().rpartition("\n")[2]
            cause = f": {last_line}" if last_line else ""
            raise SourceError(f"{self._command[0]} exited with {process.returncode}{cause}")
        return variables.mask(output)

    def _start(self, command: list[str]) -> "subprocess.Popen[bytes]":
        home = self._host.home
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            # Not the agent's directory, where a cloned repository could supply the program.
            cwd=home if home and home.is_dir() else Path.home(),
            env={key: value for key, value in os.environ.items() if not _SECRET_NAME.search(key)},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


def _finish(process: "subprocess.Popen[bytes]") -> tuple[str, str]:
    deadline = time.monotonic() + calls.CALL_TIMEOUT_S
    try:
        with supervised(process):
            output = spawn(lambda: _read(process.stdout, drain=False), "command-output")
            complaint = spawn(lambda: _read(process.stderr, drain=True), "command-errors")
            if len(output.result(calls.CALL_TIMEOUT_S)) > MAX_OUTPUT_BYTES:
                raise SourceError(f"its output is over the limit of {MAX_OUTPUT_BYTES // 1024} KB")
            process.wait(max(0.0, deadline - time.monotonic()))
    except (TimeoutError, subprocess.TimeoutExpired):
        raise calls.timed_out() from None
    wait([complaint], 0.5)
    return _text(output.result()), _text(complaint.result()) if complaint.done() else ""


def _read(pipe: IO[bytes] | None, *, drain: bool) -> bytes:
    """Up to just past the limit. With `drain`, the end of however much there is."""
    assert pipe is not None
    data = b""
    with pipe:
        while (drain or len(data) <= MAX_OUTPUT_BYTES) and (chunk := pipe.read(MAX_OUTPUT_BYTES)):
            data = data[-MAX_OUTPUT_BYTES:] + chunk
    return data


def _text(data: bytes) -> str:
    try:
        return decode(data, "the output")
    except UnreadableFile:
        return data.decode(locale.getencoding(), "replace")
