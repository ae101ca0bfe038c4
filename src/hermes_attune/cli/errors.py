"""How a command fails: one message on standard error, and a non-zero exit."""

import io
import os
import sys
from collections.abc import Callable

from ..store import StoreError
from ..text.files import UnreadableFile


class CommandError(Exception):
    """The message names the cause and the fix."""


def reporting_errors(program: str, command: Callable[[], int]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # not every console can show every script
    try:
        code = command()
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (CommandError, UnreadableFile, StoreError, OSError) as error:
        print(f"{program}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return code
