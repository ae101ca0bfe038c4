"""`sources`, `setup`, and the sources' part of `doctor`."""

import io
import stat
import sys

import pytest

from hermes_attune import Attune, Turn
from hermes_attune.cli import setup
from hermes_attune.cli.sources import doctor_checks
from hermes_attune.hermes.installing import install_command
from hermes_attune.services.profile import Profile
from hermes_attune.services.zones import zone_of

EMPTY_CALENDAR = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:test\r\nEND:VCALENDAR\r\n"


def script(name, code, **options):
    command = [sys.executable, "-I", "-S", "-c", code]
    return {"name": name, "command": command, "topics": ["weather"], **options}


@pytest.fixture
def answer(command, monkeypatch):
    def run(*answers, source=()):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{each}\n" for each in answers)))
        return command("setup", *source)

    return run


def test_the_list_shows_state_age_error_and_latest_text(command, configure, home):
    good, bad = script("good", "print('high tide')"), script("bad", "raise SystemExit('no table')")
    configure(context_sources={"custom": [good, bad, script("idle", ""), "absent"]})
    attune = Attune(home=home)
    attune.prepare(Turn("ok"))
    attune.close()
    assert command("sources", "--try", "Good") == (0, "high tide\n")
    code, output = command("sources", "--try", "bad")
    assert (code, output.endswith("exited with 1: no table\n")) == (1, True)
    listing = " ".join(command("sources")[1].split())
    assert "latest: Local time: " in listing
    assert "calendar off" in listing
    assert "good ok answered " in listing
    assert "latest: high tide bad failing error: " in listing
    assert "idle unused absent failing error: the group" in listing


def test_a_try_calls_again_despite_the_cache_and_backoff(command, configure, home):
    configure(context_sources={"custom": [script("file", "print(open('reading').read())")]})
    assert command("sources", "--try", "file")[0] == 1
    for reading in ("one", "two"):
        (home / "reading").write_text(reading)
        assert command("sources", "--try", "file") == (0, f"{reading}\n")
    assert "error" not in command("sources")[1]


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        ("time", 0, "Local time: "),
        ("recall", 0, "set context_sources.recall true"),
        ("skills", 0, "Installed skills to choose from: 0."),
        ("calender", 1, "did you mean calendar?"),
    ],
)
def test_a_built_in_source_can_be_tried_even_while_off(command, name, code, expected):
    result = command("sources", "--try", name)
    assert result[0] == code
    assert expected in result[1]


def test_doctor_names_sources_that_can_never_run(configure, home):
    custom = [script("a", "", topics=["wether"]), script("b", "", owner="telegram:9"), "absent"]
    configure(context_sources={"custom": custom})
    found = [each for each in doctor_checks(Profile.at(home)) if each.status != "ok"]
    assert [(each.stage, each.status) for each in found] == [
        ("source absent", "fail"),
        ("source a", "warn"),
        ("source b", "warn"),
    ]
    assert "did you mean weather?" in found[1].detail


def test_setup_saves_owners_zone_and_sources_and_asks_again_after_a_mistake(answer, home):
    owners, zone = ["ann", "Telegram:1"], ["Lisbun", "lisbon"]
    code, output = answer(*owners, *zone, "", *"nnnnnnn", "maybe", "y", "nobody", "telegram:1")
    assert code == 0
    assert output.count("Not saved") == 3
    assert "On: time, recall." in output
    profile = Profile.at(home)
    assert profile.settings().context_sources.recall.owner == "telegram:1"
    assert str(zone_of(profile)) == str(zone_of(profile, "telegram:1")) == "Europe/Lisbon"
    before = (home / "config.yaml").read_bytes()
    assert answer(*[""] * 12)[0] == 0
    assert (home / "config.yaml").read_bytes() == before


def test_setup_keeps_secrets_in_env_alone_and_turns_a_failing_source_off(answer, home):
    feed, password = "http://127.0.0.1:9/private-abc123.ics", "p'a\"ss #w$rd\\"
    (home / ".env").write_text("OTHER=kept")
    (home / ".env").chmod(0o600)
    _, output = answer("y", feed, "127.0.0.1:9", "ann", password, "", "n", "n", source=["calendar"])
    profile = Profile.at(home)
    assert "calendar failed: " in output
    assert "abc123" not in output + (home / "config.yaml").read_text()
    secrets = ("ATTUNE_CALENDAR_URL", "ATTUNE_CALDAV_PASSWORD", "OTHER")
    assert list(map(profile.host.secret, secrets)) == [feed, password, "kept"]
    assert sys.platform == "win32" or stat.S_IMODE((home / ".env").stat().st_mode) == 0o600
    calendar = profile.settings().context_sources.calendar
    assert (calendar.enabled, calendar.urls) == (False, ("${ATTUNE_CALENDAR_URL}",))


def test_setup_saves_a_files_whole_path_and_offers_the_extra(answer, home, tmp_path, monkeypatch):
    (tmp_path / "my week.ics").write_text(EMPTY_CALENDAR)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(setup.extra, "REQUIREMENTS", {"not_installed": "not-installed>=1"})
    _, output = answer("y", "'my week.ics'", "", "", "n", source=["calendar"])
    assert "install 'not-installed>=1'?" in output
    calendar = Profile.at(home).settings().context_sources.calendar
    assert (calendar.enabled, calendar.urls) == (True, (str(tmp_path / "my week.ics"),))


def test_setup_without_input_says_what_to_use_instead(answer):
    code, output = answer()
    assert (code, "use `hermes attune set`" in output) == (1, True)


def test_the_extra_is_installed_with_hermes_own_uv_into_its_writable_folder(home, monkeypatch):
    uv = home / "bin" / ("uv.exe" if sys.platform == "win32" else "uv")
    uv.parent.mkdir()
    uv.touch(mode=0o700)
    monkeypatch.setenv("HERMES_LAZY_INSTALL_TARGET", "extra")
    expected = ["pip", "install", "--python", sys.executable, "--target", "extra", "x"]
    for profile in (home, home / "profiles" / "work"):
        program, *arguments = install_command(profile, ["x"])
        assert (program.lower(), arguments) == (str(uv).lower(), expected)
