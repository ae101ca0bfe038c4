"""A person who has only Telegram, through the real gateway and Hermes' own cron."""

import shlex
from datetime import UTC, datetime, timedelta, timezone

import pytest

from rig.services.calendars import Feed, calendar, component, meeting
from rig.services.open_meteo import OpenMeteo

pytestmark = pytest.mark.both_hermes

RUN_THE_JOB = """
from cron import jobs, scheduler
start = len(gateway.shown)
jobs.trigger_job(jobs.list_jobs()[0]["id"])
scheduler.tick(verbose=False, adapters=gateway.runner.adapters, loop=loop)
result = gateway.shown[start:]
"""
JOBS = "from cron.jobs import list_jobs; result = [job['deliver'] for job in list_jobs(True)]"
FROM_A_SPANISH_PHONE = """
from types import SimpleNamespace
event = {"raw_message": SimpleNamespace(from_user=SimpleNamespace(language_code="es-ES"))}
result = chat("/attune", {"chat_id": "1", "user_id": "1"}, event)
"""
# The feed is on loopback. Cron's own process has no such leave, and reads the copy kept here.
LET_THE_FEED_THROUGH = """
from hermes_attune.services import http
http.is_public = lambda address: address == "127.0.0.1"
"""


def test_from_the_first_command_to_a_delivered_brief(fresh_hermes, tmp_path):
    hermes, now = fresh_hermes, datetime.now(UTC)
    # Wherever it is about noon, so that the day's events are on this day at any hour.
    zone = timezone(timedelta(hours=12 - now.hour or 1))
    local = now.astimezone(zone)
    soon, early = local + timedelta(minutes=25), local.replace(hour=6, minute=15) + timedelta(1)
    events = calendar(
        component("Cumpleaños de Ana", f"DTSTART;VALUE=DATE:{local:%Y%m%d}"),
        meeting("Dentista", soon.timestamp(), "BEGIN:VALARM", "TRIGGER:-PT30M", "END:VALARM"),
        meeting("Vuelo", early.timestamp()),
    )

    def send(text):
        (reply,) = hermes.chat(text, chat_id="1")
        return reply

    with Feed(events) as feed, OpenMeteo() as weather:
        weather.offset_s = local.utcoffset().total_seconds()
        hermes.configure({"platforms": {"telegram": {"enabled": True, "token": "unused"}}})
        hermes.set(context_sources={"weather": weather.options | {"place": "", "enabled": False}})

        assert "Only an owner" in send("/attune brief 07:30")
        hermes.run(*shlex.split(send("/attune").split("`")[1])[1:])
        assert "telegram:1, an owner" in hermes.execute(FROM_A_SPANISH_PHONE, "chat")[0]
        assert "/attune brief" in send("/attune help")
        assert "which one" in send("/attune timezone Córdoba")
        assert str(zone) in send(f"/attune timezone {zone}")
        assert send("/attune set quiet_hours 23:00–07:00").startswith("Saved")
        assert "Leeds, England" in send("/attune weather Leeds")
        assert "private network" in send(f"/attune calendar {feed.address}")
        assert feed.requests == []
        hermes.execute(LET_THE_FEED_THROUGH, "chat")
        assert "was read" in send(f"/attune calendar {feed.address}")
        assert "Sent to this chat, in Español" in send(f"/attune brief {local:%H:%M}")

        (brief,) = hermes.execute(RUN_THE_JOB, "chat")
        assert (
            f"• Todo el día: Cumpleaños de Ana\n• {soon:%H:%M} Dentista\n"
            "Mañana empiezas temprano: 06:15 Vuelo\nEl tiempo: lluvia, de 0 a 12°C, 80%"
        ) in brief
        assert "Alerts are on" in send("/attune alerts on")
        (alert,) = hermes.execute(RUN_THE_JOB, "chat")
        assert f'"Dentista" empieza a las {soon:%H:%M}.' in alert and "Vuelo" not in alert
        assert hermes.model.requests == []

        hermes.chat("deja de mandarme esos avisos", chat_id="1")
        assert "`/attune alerts off`" in hermes.last_note
        assert f"{soon:%H:%M}-" in hermes.last_note  # the event, in the zone of the clock
        assert str(zone) in hermes.last_note.partition("Local time")[2].partition("\n")[0]
        assert "brief still comes" in send("/attune alerts off")
        assert hermes.execute(JOBS, "chat") == ["telegram:1"]
        send("/attune brief off")
        assert hermes.execute(JOBS, "chat") == []

    # The gateway would upload a file whose path it found in a reply.
    (hermes.home.parent / "a.pdf").write_text("private")
    assert "a.pdf" in send("/attune timezone ~/a.pdf")
    files = [path for path in hermes.home.rglob("*") if path.is_file()]
    assert [each.name for each in files if Feed.SECRET.encode() in each.read_bytes()] == [".env"]
    assert hermes.refused == []
