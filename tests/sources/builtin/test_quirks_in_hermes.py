"""Services as they are reported to behave, read from inside real Hermes."""

import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest

from rig.services.bench import write_secrets
from rig.services.calendars import CalDav, calendar, component, meeting
from rig.services.github import GitHub, pull_request
from rig.services.imap import Imap
from rig.services.server import Response, Server

# With `[::1]` in it, Hermes 0.19.0 cannot reach its own model, so that is tested outside Hermes.
NO_PROXY = "localhost,127.0.0.1,192.168.0.0/16,*.local"


@pytest.fixture
def serve(hermes):
    with ExitStack() as stack:
        yield stack.enter_context
        hermes.reset()  # polling must have stopped before the stand-ins give up their ports
        (hermes.home / ".env").unlink(missing_ok=True)


def test_calendars_behind_a_proxy_and_on_awkward_servers(hermes, serve):
    tomorrow = datetime.now(UTC) + timedelta(1)
    call = component("Shanghai 会議", f"DTSTART;TZID=UTC+8:{tomorrow:%Y%m%d}T170000", "COMMENT:?")
    body = calendar(call, meeting("Dentist", time.time() + 60 * 86_400)).encode()

    def office_365(request):
        accepted = "Chrome/" in request.headers["User-Agent"]
        return Response(body.replace(b"?", b"\xe9")) if accepted else Response(status=500)

    proxy = serve(Server(office_365))
    calendars = {"work": [meeting("Standup", time.time() + 7_200)], "team": Response(status=500)}
    feishu = serve(CalDav(calendars, "needs multiget"))
    options = {"urls": ["http://feed.invalid/work.ics"], "caldav_url": feishu.url}
    hermes.say("hello")
    proxies = {"http_proxy": proxy.url, "no_proxy": NO_PROXY}
    hermes.execute(f"import os; os.environ.update({proxies})")
    try:
        hermes.set(context_sources={"calendar": options, "asked_wait_s": 10})
        hermes.say("what is on my calendar?")
        for fact in ('"Shanghai 会議"', '"Standup"', '"team" cannot be read'):
            assert fact in hermes.last_note
        hermes.say("when is the dentist?")
        assert '"Dentist"' in hermes.last_note
        assert len(proxy.asked("/work.ics")) == 1
    finally:
        hermes.execute(f"import os\nfor name in {list(proxies)}: del os.environ[name]")


def test_a_netease_mailbox_and_an_archived_repository(hermes, serve):
    github, mail = serve(GitHub()), serve(Imap())
    github.review_requests = [pull_request(7, "Old") | {"archived": True}, pull_request(8, "New")]
    mail.capabilities, mail.refusals = "IMAP4rev1 ID", {"EXAMINE": "EXAMINE Unsafe Login"}
    mail.mailboxes["INBOX"] = [("a@example.com", False)] * 180_000
    write_secrets(hermes.home, ATTUNE_GITHUB_TOKEN=GitHub.TOKEN, ATTUNE_IMAP_PASSWORD=mail.password)
    accounts = {"github_url": github.url, "imap_url": mail.url, "imap_user": Imap.USER}
    hermes.set(context_sources={"notifications": accounts, "asked_wait_s": 10})
    hermes.say("any unread email?")
    assert "180000 unread emails" in hermes.last_note
    assert '1 review request: example/widgets#8 "New"' in hermes.last_note
