"""HTTP for the sources: bounded in size and time, with no address or token in an error or a log."""

import contextlib
import contextvars
import functools
import ipaddress
import json
import logging
import re
import socket
import ssl
import time
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any
from urllib.request import getproxies

import httpx

from ..core.errors import SourceError
from ..core.host import Host
from ..text.json_fields import number

TIMEOUT_S = 8.0
"""Under the registry's 10 s, so that the error can name the service."""
MAX_REDIRECTS = 5
MAX_RETRY_AFTER_S = 6 * 3_600
_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_HEADERS = {"User-Agent": "hermes-attune", "Accept": "*/*", "Accept-Encoding": "gzip"}

_in_request = contextvars.ContextVar("attune_in_request", default=False)
# httpx logs each URL, and httpcore each redirect's target. Hermes' own requests keep their lines.
for _name in ("httpx", "httpcore.http11"):
    logging.getLogger(_name).addFilter(lambda record: not _in_request.get())


class Unreachable(SourceError):
    """Nothing answered at the address."""


class TimedOut(SourceError):
    pass


class Refused(SourceError):
    """The service answered with an error."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Reply:
    service: str
    status: int
    headers: httpx.Headers
    body: bytes = field(repr=False)
    url: httpx.URL = field(repr=False)
    """Where the answer came from, after redirects."""

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            raise SourceError(f"{self.service} did not answer in JSON; check its address") from None

    def mapping(self) -> dict[str, Any]:
        if not isinstance(parsed := self.json(), dict):
            raise SourceError(f"{self.service} gave an answer of an unknown shape")
        return parsed

    @property
    def validators(self) -> dict[str, str]:
        """The headers that make the next request conditional."""
        names = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
        return {names[k]: v for k, v in self.headers.items() if k in names and v.isascii()}


def same_site(home: httpx.URL, other: httpx.URL) -> bool:
    """The same server, or its move from HTTP to HTTPS."""
    same = (home.scheme, home.port) == (other.scheme, other.port)
    return home.host == other.host and (same or (home.scheme, other.scheme) == ("http", "https"))


@dataclass(frozen=True)
class Service:
    name: str
    """What errors call it."""
    url: str = field(repr=False)
    token: str = field(default="", repr=False)
    login: tuple[str, str] | None = field(default=None, repr=False)
    fix: str = "check its address"
    """What to do when it refuses the credentials."""
    max_mb: int = 2
    trusts: Callable[[httpx.URL, httpx.URL], bool] = same_site
    """Whether credentials meant for the first address may go to the second."""
    public_only: bool = False
    """Refuses this machine and private networks, after a redirect too."""

    def request(
        self,
        path: str = "",
        *,
        method: str = "GET",
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        body: str | None = None,
        allow: tuple[int, ...] = (),
    ) -> Reply:
        """`path` is added to the base address, unless it is a whole URL. Raises SourceError."""
        if not (self.token.isascii() and self.token.isprintable()):
            raise SourceError(f"{self.name}'s token has characters that no token has; {self.fix}")
        silenced = _in_request.set(True)
        try:
            bearer = {"Authorization": f"Bearer {self.token}"} if self.token else {}
            sent = {**_HEADERS, **(headers or {}), **bearer}
            whole = path if "://" in path else self.url.rstrip("/") + path if path else self.url
            url = httpx.URL(whole).copy_merge_params(params) if params else httpx.URL(whole)
            reply = self._follow(httpx.Request(method, url, headers=sent, content=body))
        except (httpx.HTTPError, httpx.InvalidURL, zlib.error, UnicodeError, OSError) as error:
            # Their own messages can quote the URL or a header.
            raise self._explain(error) from None
        finally:
            _in_request.reset(silenced)
        self._check(reply, allow)
        return reply

    def _follow(self, request: httpx.Request) -> Reply:
        """httpx would follow a redirect with GET, and knows nothing of `trusts`."""
        deadline, url = time.monotonic() + TIMEOUT_S, request.url
        auth: httpx.Auth | None = httpx.BasicAuth(*self.login) if self.login else None
        for _ in range(MAX_REDIRECTS + 1):
            if (self.token or self.login) and not self.trusts(httpx.URL(self.url), url):
                raise SourceError(
                    f"{self.name} points to another server ({url.scheme}, {url.host}), which was"
                    " not sent the credentials; if you trust it, use its address"
                )
            reply = self._send(request, url, auth, deadline)
            challenge = reply.headers.get("WWW-Authenticate", "").lower()
            if self.login and isinstance(auth, httpx.BasicAuth) and challenge.startswith("digest"):
                auth = httpx.DigestAuth(*self.login)
            elif reply.status in _REDIRECTS and "Location" in reply.headers:
                url = url.join(reply.headers["Location"])
            else:
                return reply
        raise SourceError(f"{self.name} redirected more than {MAX_REDIRECTS} times")

    def _send(
        self, first: httpx.Request, url: httpx.URL, auth: httpx.Auth | None, deadline: float
    ) -> Reply:
        proxy, host, left = proxy_for(url), url.raw_host.decode(), deadline - time.monotonic()
        # A new one each time, since httpx writes a login in the address into the headers.
        request = httpx.Request(first.method, url, headers=first.headers, content=first.content)
        request.headers["Host"] = url.netloc.decode()
        request.extensions["timeout"] = httpx.Timeout(max(0.05, left)).as_dict()
        if self.public_only and url.scheme in ("http", "https"):
            found = [str(each[4][0]) for each in socket.getaddrinfo(host, 0, 0, socket.SOCK_STREAM)]
            if not all(map(is_public, found)):
                raise SourceError(f"{self.name} is on this machine or a private network")
            if not proxy:  # or a second look-up could give another address
                request.url, request.extensions["sni_hostname"] = url.copy_with(host=found[0]), host
        try:
            with (
                httpx.Client(verify=tls_context(), proxy=proxy, trust_env=False) as client,
                contextlib.closing(client.send(request, auth=auth, stream=True)) as answer,
            ):
                data = self._read(answer, deadline)
        except (
            httpx.ConnectError,
            httpx.ProxyError,
            httpx.InvalidURL,
            ValueError,
            ImportError,
        ) as e:
            if not proxy or "CERTIFICATE" in str(e):
                raise
            fix = "check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY"
            raise Unreachable(f"{self.name} cannot be reached through the proxy; {fix}") from None
        return Reply(self.name, answer.status_code, answer.headers, data, url)

    def _read(self, response: httpx.Response, deadline: float) -> bytes:
        limit = self.max_mb * 1024 * 1024
        # Unpacked here, since httpx would inflate a whole chunk before its size could be seen.
        packed = response.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip")
        unpacker, data = zlib.decompressobj(zlib.MAX_WBITS | 16), bytearray()
        for chunk in response.iter_raw():
            data += unpacker.decompress(chunk, limit + 1 - len(data)) if packed else chunk
            if len(data) > limit:
                raise SourceError(f"{self.name}'s answer is over the limit of {self.max_mb} MB")
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("")
        return bytes(data)

    def _check(self, reply: Reply, allow: tuple[int, ...]) -> None:
        if (wait := _retry_after(reply)) is not None:
            raise SourceError(
                f"{self.name} is limiting requests, and asked for a pause of {wait:.0f} s",
                retry_after=wait,
            )
        if 200 <= reply.status < 300 or reply.status == 304 or reply.status in allow:
            return
        phrase = next((each.phrase for each in HTTPStatus if each == reply.status), "")
        fix = self.fix if reply.status in (401, 403) else "check its address"
        advice = "" if reply.status >= 500 else f"; {fix}"
        raise Refused(
            f"{self.name} answered {reply.status} {phrase}".strip() + advice, reply.status
        )

    def _explain(self, error: Exception) -> SourceError:
        if isinstance(error, httpx.TimeoutException):
            return TimedOut(f"{self.name} did not answer within {TIMEOUT_S:g} s")
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return SourceError(
                f"{self.name}'s certificate is not trusted; name its authority in SSL_CERT_FILE"
            )
        if isinstance(error, httpx.ConnectError | OSError):
            return Unreachable(f"{self.name} cannot be reached; check its address and that it runs")
        if isinstance(error, httpx.InvalidURL | httpx.UnsupportedProtocol | UnicodeError):
            return SourceError(f"{self.name}'s address is not a valid http:// or https:// URL")
        return SourceError(f"{self.name} sent a broken answer ({type(error).__name__})")


@functools.cache
def tls_context() -> ssl.SSLContext:
    """Shared, since loading the certificates costs more than most requests."""
    return httpx.create_ssl_context()


def proxy_for(url: httpx.URL) -> str | None:
    """Not left to httpx, which refuses every request if it cannot read an entry of NO_PROXY."""
    proxies = getproxies()
    address = (proxies.get(url.scheme) or proxies.get("all") or "").strip()
    exempt = re.findall(r"[^,;\s]+", proxies.get("no", "").lower())
    # A proxy cannot reach this machine's own services, and must not see their tokens.
    if not address or is_loopback(url.host) or any(_covers(each, url) for each in exempt):
        return None
    return re.sub("(?i)^socks:", "socks5:", address) if "://" in address else f"http://{address}"


def _covers(entry: str, url: httpx.URL) -> bool:
    """An entry of NO_PROXY is `*`, a range, or a host and its subdomains, maybe with a port."""
    with contextlib.suppress(ValueError):
        network = ipaddress.ip_network(re.sub(r"[\[\]]", "", entry), strict=False)
        return ipaddress.ip_address(url.host) in network
    name = "." + entry.rpartition("://")[2].lstrip("*.")
    return entry == "*" or any(
        f".{each}".endswith(name) for each in (url.host, url.netloc.decode())
    )


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    parsed = getattr(parsed, "ipv4_mapped", None) or parsed
    return parsed.is_global and not parsed.is_multicast


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def with_secrets(written: str, host: Host) -> str:
    """Replace each `${NAME}` with that variable of Hermes' .env."""

    def look_up(reference: re.Match[str]) -> str:
        if not (value := host.secret(reference[1]).strip()):
            raise SourceError(f"{reference[1]} is not set; add it to Hermes' .env")
        return value

    return re.sub(r"\$\{(\w+)\}", look_up, written)


def _retry_after(reply: Reply) -> float | None:
    """Seconds to stay away, if the reply is a rate limit. GitHub may say so with a 403."""
    asked = reply.headers.get("Retry-After", "")
    spent = reply.headers.get("X-RateLimit-Remaining") == "0"
    if not (
        reply.status == 429
        or (reply.status == 503 and asked)
        or (reply.status == 403 and (asked or spent or b"rate limit" in reply.body.lower()))
    ):
        return None
    wait = 60.0
    if asked:
        try:
            wait = parsedate_to_datetime(asked).timestamp() - time.time()
        except ValueError:
            wait = number(asked, wait)
    elif spent:
        wait = number(reply.headers.get("X-RateLimit-Reset"), time.time() + wait) - time.time()
    return min(max(wait, 1.0), MAX_RETRY_AFTER_S)
