"""Running git or a skill's script, bounded in time and output."""

import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..protocol import SourceError

TIMEOUT_S = 8.0
MAX_MB = 4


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
            code = subprocess.call(
                arguments,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                env=environment,
                timeout=TIMEOUT_S,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except subprocess.TimeoutExpired:
            raise SourceError(f"{name} did not finish within {TIMEOUT_S:g} s") from None
        except OSError as error:
            raise SourceError(f"{name} cannot be run: {error.strerror}") from None
        output.seek(0)
        errors.seek(0)
        if len(data := output.read(limit + 1)) > limit:
            raise SourceError(f"{name} printed more than the limit of {MAX_MB} MB")
        return Finished(code, _text(data), _text(errors.read(65_536)))


def _text(data: bytes) -> str:
    return data.decode("utf-8", "replace")
