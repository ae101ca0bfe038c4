"""Reading text files as people really save them."""

import codecs
import sys
from pathlib import Path

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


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
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding, errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadableFile(
            f"{name} is not {encoding.upper()} text (line {line}); save it as UTF-8"
        ) from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def _encoding_of(data: bytes) -> str:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return encoding
    if len(data) >= 2 and (data[0] == 0) != (data[1] == 0):
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return "utf-8"
