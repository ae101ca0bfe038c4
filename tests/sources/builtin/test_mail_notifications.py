import ipaddress
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from hermes_attune.core.errors import SourceError
from hermes_attune.sources.notifications import mail
from rig.services.github import GitHub
from rig.services.imap import Imap
from rig.services.server import closed_port


@pytest.fixture
def server():
    with Imap() as running:
        yield running


@pytest.fixture
def certificate(tmp_path):
    """A self-signed certificate for loopback, with its key, in one file."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=loopback")
    addresses = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    draft = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
    )
    signed = draft.add_extension(addresses, critical=False).sign(key, hashes.SHA256())
    pem, path = serialization.Encoding.PEM, tmp_path / "loopback.pem"
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.write_bytes(signed.public_bytes(pem) + private)
    return path


def inbox(bench, server, password=None, **options):
    bench.secrets(ATTUNE_IMAP_PASSWORD=password or server.password)
    options = {"github": False, "imap_url": server.url, "imap_user": server.USER} | options
    return bench.source("notifications", **options)


def test_unread_mail_is_counted_and_the_mailbox_is_only_read(bench, server):
    server.mailboxes["INBOX"] = [
        ("Read Already <a@example.com>", True),
        ("billing@example.com", False),
        ("=?utf-8?b?57WM55CG6YOo?= <b@example.com>", False),
        ('"Support, [Tier 2]"\r\n <c@example.com>', False),
        ("", False),
        ("<", False),
        ("billing@example.com", False),
    ]
    assert bench.poll(inbox(bench, server)) == (
        '6 unread emails, the latest from "billing@example.com", "Support, (Tier 2)", "経理部".'
    )
    names = [each.split()[0] for each in server.commands]
    assert names == ["CAPABILITY", "LOGIN", "EXAMINE", "SEARCH", "FETCH", "LOGOUT"]
    assert server.commands[4].endswith("(BODY.PEEK[HEADER.FIELDS (FROM)])")
    assert server.password not in bench.stored()


def test_an_empty_mailbox_is_said_only_when_asked(bench, server):
    source = inbox(bench, server)
    assert (bench.poll(source), bench.ask(source)) == (None, "No unread mail.")


def test_a_large_mailbox_costs_only_its_newest_headers(bench, server):
    server.mailboxes["INBOX"] = [(f"n{n}@example.com", False) for n in range(180_000)]
    assert bench.poll(inbox(bench, server)).startswith(
        '180000 unread emails, the latest from "n179999'
    )
    assert server.commands[-2].count(",") == 19


def test_a_mailbox_name_and_a_password_beyond_ascii(bench, server):
    server.password, server.mailboxes["R&-D/Entw&APw-rfe 2"] = "pässwort", [("a@b.example", False)]
    source = inbox(bench, server, imap_url=f"{server.url}/R&D/Entwürfe 2")
    assert bench.poll(source).startswith("1 unread email,")


def test_a_wrong_password_is_tried_once_and_never_shown(bench, server):
    for _ in range(3):
        with pytest.raises(SourceError, match="refused the login") as caught:
            bench.poll(inbox(bench, server, "wrong-hunter2"))
        bench.now += 120
    assert "hunter2" not in str(caught.value) + bench.stored()
    assert sum(each.startswith("LOGIN") for each in server.commands) == 1


def test_other_failures_name_their_cause(bench, server):
    with pytest.raises(SourceError, match='would not open the mailbox "Nope"'):
        bench.poll(inbox(bench, server, imap_url=f"{server.url}/Nope"))
    with closed_port() as port, pytest.raises(SourceError, match="cannot be reached"):
        bench.poll(inbox(bench, server, imap_url=f"imap://127.0.0.1:{port}"))
    server.mailboxes["INBOX"] = [("x" * 70_000, False)]
    with pytest.raises(SourceError, match="limit of 64 KB"):
        bench.poll(inbox(bench, server))


def test_a_password_is_never_sent_in_the_clear_to_another_machine(bench, server, monkeypatch):
    monkeypatch.setattr(mail, "is_loopback", lambda _: False)
    with pytest.raises(SourceError, match="offers no encryption"):
        bench.poll(inbox(bench, server))
    assert server.commands == ["CAPABILITY", "LOGOUT"]


@pytest.mark.parametrize("starttls", [False, True])
def test_the_servers_certificate_is_checked(bench, certificate, monkeypatch, starttls):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    with Imap(context) as server:
        if starttls:
            server.starttls, server.url = True, server.url.replace("imaps", "imap")
            server.capabilities += " STARTTLS LOGINDISABLED"
        with pytest.raises(SourceError, match="certificate that is not trusted"):
            bench.ask(inbox(bench, server))
        trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        trusting.load_verify_locations(certificate)
        monkeypatch.setattr(mail, "tls_context", lambda: trusting)
        assert bench.ask(inbox(bench, server)) == "No unread mail."


def test_mail_and_github_fail_apart(bench, server):
    with GitHub() as github:
        source = inbox(bench, server, github=True, github_url=github.url)
        bench.secrets(ATTUNE_GITHUB_TOKEN="wrong", ATTUNE_IMAP_PASSWORD=server.password)
        assert bench.ask(source).startswith("No unread mail. Not all could be checked: GitHub")


def test_a_server_that_wants_to_know_its_client_is_told_after_the_login(bench, server):
    server.refusals = {"EXAMINE": "EXAMINE Unsafe Login"}
    server.capabilities += " ID"
    assert bench.ask(inbox(bench, server)) == "No unread mail."


@pytest.mark.parametrize("command", ["LOGIN", "EXAMINE", "SEARCH"])
def test_the_servers_reason_is_shown(bench, server, command):
    server.refusals = {command: "IMAP access is turned off"}
    server.mailboxes["INBOX"] = [("a@example.com", False)]
    with pytest.raises(SourceError, match=r'\("IMAP access is turned off"\)'):
        bench.ask(inbox(bench, server))


def test_a_reason_that_repeats_the_password_is_not_shown(bench, server):
    server.refusals = {"LOGIN": f"Bad password {server.password}"}
    with pytest.raises(SourceError, match="refused the login; check"):
        bench.ask(inbox(bench, server))
