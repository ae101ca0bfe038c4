"""Unread mail over IMAP. The mailbox is opened read-only, and only From headers are fetched."""

import base64
import contextlib
import imaplib
import re
import ssl
from collections.abc import Sequence
from email import message_from_string, policy
from email.errors import MessageError
from typing import Any, TypedDict
from urllib.parse import unquote, urlsplit

from ...core.errors import SourceError
from ...services.http import TIMEOUT_S, Refused, TimedOut, is_loopback, tls_context
from ...settings.sources import IMAP_PASSWORD
from ...text.phrases import plain, quoted

NEWEST = 20
MAX_HEADER_BYTES = 65_536
SEARCHED_AT_ONCE = 100_000
"""The numbers found come on one line, and imaplib takes none over a million bytes."""


class Unread(TypedDict):
    count: int
    senders: list[str]
    """Of the newest messages, newest first."""


class _Bounded(imaplib.IMAP4):
    def read(self, size: int) -> bytes:
        if size > MAX_HEADER_BYTES:
            raise SourceError("the IMAP server sent a header over the limit of 64 KB")
        return super().read(size)


class _BoundedTls(_Bounded, imaplib.IMAP4_SSL):
    pass


def unread(url: str, user: str, password: str) -> Unread:
    if not (user and password):
        raise SourceError(
            f"IMAP needs notifications.imap_user, and {IMAP_PASSWORD} in Hermes' .env"
        )
    url = url if "://" in url else f"imaps://{url}"
    try:
        connection = _connect(url)
        try:
            _log_in(connection, user, password)
            if "ID" in connection.capabilities:  # or 163.com and 126.com open no mailbox
                with contextlib.suppress(imaplib.IMAP4.error):
                    connection.xatom("ID", '("name" "hermes-attune" "version" "1")')
            return _read(connection, unquote(urlsplit(url).path.strip("/")) or "INBOX", password)
        finally:
            _hang_up(connection)
    except ssl.SSLCertVerificationError:
        cause = "has a certificate that is not trusted; name its authority in SSL_CERT_FILE"
    except TimeoutError:
        raise TimedOut(f"the IMAP server did not answer within {TIMEOUT_S:g} s") from None
    except (OSError, ValueError):
        cause = "cannot be reached; check notifications.imap_url"
    except imaplib.IMAP4.error as error:
        reason = _reason(error.args, password)
        cause = f"broke off or did not answer in IMAP{reason}; check notifications.imap_url"
    raise SourceError(f"the IMAP server {cause}")


def _connect(url: str) -> imaplib.IMAP4:
    parts = urlsplit(url)
    if not parts.hostname or parts.scheme not in ("imap", "imaps"):
        raise ValueError
    if parts.scheme == "imaps":
        port = parts.port or 993
        return _BoundedTls(parts.hostname, port, ssl_context=tls_context(), timeout=TIMEOUT_S)
    connection = _Bounded(parts.hostname, parts.port or 143, TIMEOUT_S)
    # A bridge on this machine has no certificate that could be checked, and needs none.
    if is_loopback(parts.hostname) and "LOGINDISABLED" not in connection.capabilities:
        return connection
    if "STARTTLS" not in connection.capabilities:
        _hang_up(connection)
        raise SourceError("the IMAP server offers no encryption, so was not sent the password")
    connection.starttls(tls_context())
    return connection


def _log_in(connection: imaplib.IMAP4, user: str, password: str) -> None:
    try:
        if re.fullmatch(r"[\w.@+-]+", user, re.ASCII) and re.fullmatch(r"[ -~]+", password):
            connection.login(user, password)
        else:  # LOGIN carries only ASCII, and imaplib does not quote the user
            connection.authenticate("PLAIN", lambda _: f"\0{user}\0{password}".encode())
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error as error:
        fix = f"check notifications.imap_user and {IMAP_PASSWORD}, which may be an app password"
        reason = _reason(error.args, password)
        raise Refused(f"the IMAP server refused the login{reason}; {fix}", 401) from None


def _reason(said: Sequence[object], password: str) -> str:
    """The server's words, unless they repeat the command, and with it the password."""
    text = " ".join(x.decode(errors="replace") if isinstance(x, bytes) else str(x) for x in said)
    repeated = password.replace("\\", "").lower() in text.replace("\\", "").lower()
    return "" if repeated or re.search(r'LOGIN \S+ "', text) else f" ({quoted(text, 120)})"


def _read(connection: imaplib.IMAP4, mailbox: str, password: str) -> Unread:
    def answer(what: str, outcome: str, lines: list[Any]) -> list[Any]:
        if outcome != "OK":
            cause = f"would not {what} the mailbox {quoted(mailbox)}{_reason(lines, password)}"
            raise SourceError(f"the IMAP server {cause}")
        return lines

    size = int(answer("open", *connection.select(_wire_name(mailbox), readonly=True))[-1] or 0)
    found: set[int] = set()
    for first in range(1, size + 1, SEARCHED_AT_ONCE):
        part = f"{first}:{min(size, first + SEARCHED_AT_ONCE - 1)}"
        lines = answer("search", *connection.search(None, part, "UNSEEN", "UNDELETED"))
        found.update(int(each) for line in lines if line for each in re.findall(rb"\d+", line))
    if not (numbers := sorted(found)):
        return Unread(count=0, senders=[])
    newest = ",".join(map(str, numbers[-NEWEST:]))
    _, parts = connection.fetch(newest, "(BODY.PEEK[HEADER.FIELDS (FROM)])")
    headers = {int(part[0].split()[0]): part[1] for part in parts if isinstance(part, tuple)}
    senders = (_sender(headers[number]) for number in sorted(headers, reverse=True))
    return Unread(count=len(numbers), senders=list(dict.fromkeys(filter(None, senders))))


def _sender(header: bytes) -> str:
    text = header[:2_000].decode("utf-8", "replace")
    try:
        address = message_from_string(text, policy=policy.default)["From"].addresses[0]
    except (AttributeError, IndexError, TypeError, ValueError, RecursionError, MessageError):
        return ""  # the parser fails in each of these ways on the headers of junk mail
    return plain(address.display_name or address.addr_spec.strip("<>"), 40)


def _wire_name(mailbox: str) -> str:
    """Quoted, in the modified UTF-7 of RFC 3501."""

    def encode(run: re.Match[str]) -> str:
        digits = base64.b64encode(run[0].encode("utf-16-be"), b"+,").decode().rstrip("=")
        return f"&{digits}-"

    name = re.sub(r"[^ -~]+", encode, mailbox.replace("&", "&-"))
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


def _hang_up(connection: imaplib.IMAP4) -> None:
    with contextlib.suppress(OSError, imaplib.IMAP4.error, SourceError):
        connection.sock.settimeout(0.5)
        connection.logout()
    with contextlib.suppress(OSError):
        connection.shutdown()
