"""`setup`'s questions about people, alerts and routing. Those about sources are in sources/."""

import io
import sys

import pytest

from hermes_attune.cli import prompts
from hermes_attune.services.profile import Profile

KEEP_THE_SOURCES = [""] * 9


@pytest.fixture
def answer(command, monkeypatch):
    def run(*answers, source=(), terminal=False):
        typed = io.StringIO("".join(f"{each}\n" for each in answers))
        typed.isatty = lambda: terminal
        monkeypatch.setattr(sys, "stdin", typed)
        return command("setup", *source)

    return run


def test_it_offers_those_whom_hermes_allows_and_covers_routing(answer, home):
    (home / ".env").write_text("TELEGRAM_ALLOWED_USERS=41, 42\nTELEGRAM_GROUP_ALLOWED_USERS=9\n")
    (home / "pairing").mkdir()
    (home / "pairing" / "signal-approved.json").write_text('{"+15550100": {}}')
    code, output = answer("2 3", "", *KEEP_THE_SOURCES, "n", "", "fold", "narrow")
    assert code == 0 and "  1. telegram:41\n  2. telegram:42\n  3. signal:+15550100\n" in output
    settings = Profile.at(home).settings()
    assert settings.owners == ("telegram:42", "signal:+15550100")
    assert settings.routing.mode == "narrow"


def test_no_login_is_asked_for_after_a_blank_server(answer):
    output = answer("y", "", "", "", "n", "n", source=["calendar"])[1]
    assert "CalDAV server" in output and "email address" in output
    assert "CalDAV user" not in output and "CalDAV password" not in output


@pytest.mark.parametrize(("is_a_file", "hidden"), [("y", 0), ("n", 1)])
def test_a_path_is_shown_as_it_is_typed_and_an_address_is_not(
    answer, monkeypatch, is_a_file, hidden
):
    unseen = []
    monkeypatch.setattr(prompts.getpass, "getpass", lambda prompt: unseen.append(prompt) or input())
    assert answer("y", is_a_file, "", "", "", "n", "n", source=["calendar"], terminal=True)[0] == 0
    assert len(unseen) == hidden
