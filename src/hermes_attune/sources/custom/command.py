"""A program's output as a source. No shell reads the arguments."""

import locale
import os
import re
from pathlib import Path

from ...core.errors import SourceError
from ...services import process
from ...services.profile import Profile
from ...settings.sources import CustomOptions
from ...text.files import UnreadableFile, decode
from ..protocol import BuiltInSource
from ..runtime import calls
from .variables import filled, masked

MAX_OUTPUT_KB = 64
# Hermes loads every provider's key into its own environment.
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|^ATTUNE_", re.IGNORECASE)


class CommandSource(BuiltInSource):
    remote = True

    def __init__(self, options: CustomOptions, profile: Profile) -> None:
        self._command, self._host = options.command, profile.host

    def poll(self) -> str | None:
        program, *arguments = filled(self._command, self._host)
        name, home = self._command[0], self._host.home
        done = process.run(
            name,
            [str(Path(program).expanduser()), *arguments],
            {key: value for key, value in os.environ.items() if not _SECRET_NAME.search(key)},
            # Not the agent's directory, where a cloned repository could supply the program.
            cwd=home if home and home.is_dir() else Path.home(),
            timeout_s=calls.CALL_TIMEOUT_S,
            max_kb=MAX_OUTPUT_KB,
        )
        if done.code:
            cause = self._text(done.raw_errors).strip().rpartition("\n")[2]
            raise SourceError(f"{name} exited with {done.code}{cause and ': '}{cause}")
        return self._text(done.raw_output)

    def _text(self, data: bytes) -> str:
        try:
            text = decode(data, "the output")
        except UnreadableFile:  # Windows' programs write to a pipe in the machine's code page
            text = data.decode(locale.getencoding(), "replace")
        return masked(text, self._command, self._host)
