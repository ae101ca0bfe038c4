import gzip
import hashlib
import logging
import os
import re
import threading
import time
import traceback
from email.utils import formatdate

import httpx
import pytest

from hermes_attune.core.errors import SourceError
from hermes_attune.services import http
from hermes_attune.services.http import Service
from rig.services.server import Response, Server, closed_port

SECRET = "s3cret-path-0123456789"
BIG = b"x" * (1024 * 1024 + 1)


def failure(response, **options):
    with Server(lambda _: response) as server, pytest.raises(SourceError) as caught:
        Service("the feed", f"{server.url}/{SECRET}", **options).request()
    assert SECRET not in "".join(traceback.format_exception(caught.value))
    return caught.value


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (Response(SECRET, 401), "401 Unauthorized; renew it"),
        (Response(status=404), "404 Not Found; check its address"),
        (Response(status=500), "500 Internal Server Error"),
        (Response(status=302, headers={"Location": f"/{SECRET}"}), "redirected more than 5"),
        (Response(b"junk", headers={"Content-Encoding": "gzip"}), "broken answer"),
        (Response(b"cut", headers={"Content-Length": 99}), "broken answer"),
        (Response(BIG), "limit of 1 MB"),
        (Response(BIG, headers={"Content-Length": None}), "limit of 1 MB"),
        (Response(gzip.compress(BIG), headers={"Content-Encoding": "gzip"}), "limit of 1 MB"),
    ],
)
def test_an_error_names_its_cause_and_not_the_address(response, message):
    error = failure(response, fix="renew it", max_mb=1)
    assert message in str(error)
    assert error.retry_after is None


@pytest.mark.parametrize(
    ("status", "headers", "body", "seconds"),
    [
        (429, lambda: {}, "", 60),
        (429, lambda: {"Retry-After": 120}, "", 120),
        (429, lambda: {"Retry-After": "soon"}, "", 60),
        (429, lambda: {"Retry-After": 10**9}, "", 21_600),
        (503, lambda: {"Retry-After": formatdate(time.time() + 900, usegmt=True)}, "", 900),
        (
            403,
            lambda: {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": time.time() + 900},
            "",
            900,
        ),
        (403, lambda: {}, "You have exceeded a secondary rate limit", 60),
    ],
)
def test_a_rate_limit_says_how_long_to_stay_away(status, headers, body, seconds):
    error = failure(Response(body, status, headers()))
    assert error.retry_after == pytest.approx(seconds, rel=0.1)


def test_a_packed_answer_is_unpacked():
    packed = Response(gzip.compress(b'{"a": 1}'), headers={"Content-Encoding": "gzip"})
    with Server(lambda _: packed) as server:
        assert Service("it", server.url).request().json() == {"a": 1}


def test_a_silent_or_absent_server_is_reported(monkeypatch):
    with closed_port() as port, pytest.raises(http.Unreachable, match="it cannot be reached"):
        Service("it", f"http://127.0.0.1:{port}").request()
    monkeypatch.setattr(http, "TIMEOUT_S", 0.1)
    released = threading.Event()
    with Server(lambda _: released.wait(60) and Response()) as server:
        with pytest.raises(SourceError, match="did not answer within"):
            Service("it", server.url).request()
        released.set()


def test_credentials_never_follow_a_redirect_to_another_server():
    with (
        Server(lambda _: Response("moved here")) as other,
        Server(lambda _: Response(status=301, headers={"Location": other.url})) as first,
    ):
        with pytest.raises(SourceError, match="points to another server"):
            Service("it", first.url, token=SECRET).request()
        assert not other.requests
        assert Service("it", first.url).request().body == b"moved here"


def test_a_token_with_a_line_break_is_refused_without_showing_it():
    assert "characters that no token has" in str(failure(Response(), token=f"{SECRET}\nx"))


def test_a_digest_challenge_is_answered():
    def md5(text):
        return hashlib.md5(text.encode()).hexdigest()

    def answer(request):
        fields = dict(re.findall(r'(\w+)="([^"]*)"', request.headers["Authorization"] or ""))
        if fields.get("response") == md5(f"{md5('me:dav:pw')}:n1:{md5('GET:/')}"):
            return Response("in")
        return Response(status=401, headers={"WWW-Authenticate": 'Digest realm="dav", nonce="n1"'})

    with Server(answer) as server:
        assert Service("it", server.url, login=("me", "pw")).request().body == b"in"


def test_our_addresses_stay_out_of_the_log_and_other_requests_stay_in(caplog):
    def answer(request):
        moved = Response(status=302, headers={"Location": f"/{SECRET}"})
        return moved if request.path == "/" else Response()

    with Server(answer) as server, caplog.at_level(logging.DEBUG):
        Service("it", server.url).request()
        httpx.get(f"{server.url}/theirs", trust_env=False, verify=http.tls_context())
    assert SECRET not in caplog.text
    assert "/theirs" in caplog.text


def test_a_proxy_never_sees_a_request_to_this_machine(monkeypatch):
    with Server(lambda _: Response("proxy")) as proxy, Server(lambda _: Response("own")) as server:
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        assert Service("it", server.url).request().body == b"own"


CLASH = "localhost,127.0.0.1,::1,[::1],192.168.0.0/16,fd07:b51a:cc66::/64,*.local,.corp.invalid"


@pytest.fixture
def proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return monkeypatch.setenv


def test_entries_of_no_proxy_that_httpx_cannot_read_break_nothing(proxies):
    with Server(lambda _: Response("proxy")) as proxy:
        proxies("HTTP_PROXY", proxy.url)
        proxies("NO_PROXY", CLASH)
        assert Service("it", "http://feed.invalid/a").request().body == b"proxy"


@pytest.mark.parametrize(
    ("exempt", "host", "direct"),
    [
        (CLASH, "192.168.4.2:8123", True),
        (CLASH, "[fd07:b51a:cc66::2]", True),
        (CLASH, "hass.local:8123", True),
        (CLASH, "git.corp.invalid", True),
        (CLASH, "notcorp.invalid", False),
        (CLASH, "192.0.2.1", False),
        ("[2001:db8::1]", "[2001:db8::1]:8443", True),
        ("a.invalid:8443", "a.invalid:8443", True),
        ("a.invalid:8443", "a.invalid", False),
        ("a.invalid, *", "b.invalid", True),
    ],
)
def test_which_hosts_no_proxy_exempts(proxies, exempt, host, direct):
    proxies("ALL_PROXY", "socks://127.0.0.1:7897")
    proxies("NO_PROXY", exempt)
    expected = None if direct else "socks5://127.0.0.1:7897"
    assert http.proxy_for(httpx.URL(f"https://{host}/")) == expected


@pytest.mark.parametrize("scheme", ["socks", "socks4", "http"])
def test_a_proxy_that_fails_is_named_in_place_of_the_service(proxies, scheme):
    with closed_port() as port, pytest.raises(SourceError, match=r"proxy.*ALL_PROXY") as caught:
        proxies("ALL_PROXY", f"{scheme}://me:{SECRET}@127.0.0.1:{port}")
        Service("it", "https://feed.invalid").request()
    assert SECRET not in "".join(traceback.format_exception(caught.value))


def test_which_addresses_are_public():
    private = [
        "127.0.0.1",
        "10.0.0.1",
        "100.64.0.1",
        "::1",
        "fe80::1",
        "::ffff:10.0.0.1",
        "ff0e::1",
    ]
    assert not any(map(http.is_public, private))
    assert all(map(http.is_public, ["1.2.3.4", "::ffff:1.2.3.4", "2a00::1"]))


def test_a_redirect_to_a_private_address_is_refused(monkeypatch):
    verdicts = iter([True, False])
    monkeypatch.setattr(http, "is_public", lambda _: next(verdicts))
    with (
        Server(lambda _: Response()) as inner,
        Server(lambda _: Response(status=302, headers={"Location": inner.url})) as first,
        pytest.raises(SourceError, match="private network"),
    ):
        Service("it", first.url, public_only=True).request()
    assert (len(first.requests), inner.requests) == (1, [])


def test_a_login_in_an_address_does_not_follow_a_redirect():
    with (
        Server(lambda _: Response()) as other,
        Server(lambda _: Response(status=302, headers={"Location": other.url})) as first,
    ):
        Service("it", first.url.replace("://", "://me:pw@")).request()
    sent = [each.requests[0].headers["Authorization"] for each in (first, other)]
    assert sent == ["Basic bWU6cHc=", None]
