"""Reading text files as people really save them, and creating our own."""

import contextlib
import json
import os
import sys
from pathlib import Path


class UnreadableFile(ValueError):
    """The message names the file, the cause and the fix."""


def read_text(path: str | Path, *, max_mb: int, errors: str = "strict") -> str:
    """Read a file, or standard input for `-`. Line ends become LF. `errors` is as in `open`."""
    name = "standard input" if path == "-" else str(path)
    limit = max_mb * 1024 * 1024
    try:
        if path == "-":
            data = sys.stdin.buffer.read(limit + 1)
        else:
            with Path(path).open("rb") as file:
                data = file.read(limit + 1)
    except OSError as error:
        raise UnreadableFile(f"cannot read {name}: {error.strerror}") from error
    if len(data) > limit:
        raise UnreadableFile(f"{name} is over the limit of {max_mb} MB")
    return decode(data, name, errors)


def decode(data: bytes, name: str, errors: str = "strict") -> str:
    """Decode UTF-8, UTF-16 or UTF-32. Legacy code pages cannot be told apart, so are refused."""
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding, errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadableFile(
            f"{name} is not {encoding.upper()} text (line {line}); save it as UTF-8"
        ) from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def create_private(path: Path) -> None:
    """Make the file if it is missing, and its folder, for their owner's eyes only."""
    for folder in reversed([each for each in path.parents if not each.is_dir()]):
        folder.mkdir(mode=0o700, exist_ok=True)
        give_to_owner(folder)
    # An existing file is never opened: closing it would drop this process's SQLite locks.
    with contextlib.suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
        give_to_owner(path)


def give_to_owner(path: Path, like: Path | None = None) -> None:
    """What root makes goes to the owner of `like`, or of its folder, or Hermes is locked out."""
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        owner = (like or path.parent).stat()
        with contextlib.suppress(PermissionError):  # some mounts have one fixed owner
            os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)
