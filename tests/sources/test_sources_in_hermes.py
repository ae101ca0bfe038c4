"""The sources inside real Hermes: its gateway and its MCP client."""

import sys
import time

import pytest

from hermes_attune.sources.status import statuses
from rig.hermes import REPLY, user_texts
from rig.services.calendars import calendar, meeting
from rig.services.open_meteo import OpenMeteo

PATIENT = {"asked_wait_s": 10, "unasked_wait_s": 10}
TOPICS = {"topics": {"tokyo": ["#tokyo"]}}


@pytest.mark.both_hermes
def test_each_person_sets_their_own_clock(hermes):
    assert hermes.chat("/attune timezone tokyo") == ["Your time zone is now Asia/Tokyo."]
    hermes.chat("hello")
    assert "(Asia/Tokyo, UTC+09:00)" in hermes.last_note
    hermes.configure({"timezone": "America/Lima"})
    hermes.chat("hello", user="2", chat_id=f"{hermes.chat_id}2")
    assert "(America/Lima, UTC-05:00)" in hermes.last_note


@pytest.mark.both_hermes
def test_a_cron_job_and_a_subagent_are_told_the_time(hermes):
    job = {"id": "0123456789ab", "name": "plants", "prompt": "check on the plants"}
    hermes.execute(f"from cron.scheduler import run_job\nrun_job({job!r})")
    goal = "count the seeds"

    def answer(body):
        delegates = body.get("tools") and body["messages"][-1]["role"] != "tool"
        parent = goal not in user_texts(body)[0]
        return [("delegate_task", {"goal": goal})] if delegates and parent else REPLY

    hermes.model.answer = answer
    hermes.say("hand the counting to a subagent")
    hermes.execute(
        "import time\nfrom tools import async_delegation as jobs\n"
        "while jobs.active_count(): time.sleep(0.05)"
    )
    firsts = [user_texts(each)[0] for each in hermes.requests if each.get("tools")]
    for task in (job["prompt"], goal):
        assert "\nLocal time: " in next(text for text in firsts if task in text)


def test_a_real_mcp_server_is_a_source(fresh_hermes):
    def entry(name, tool, zone):
        call = {"mcp": "world-clock", "tool": tool, "arguments": {"timezone": zone}}
        return {"name": name, "topics": ["tokyo"], **call}

    hermes = fresh_hermes
    server = {"command": sys.executable, "args": ["-m", "mcp_server_time"]}
    hermes.configure({"mcp_servers": {"world-clock": server}})
    custom = [
        entry("tokyo", "get_current_time", "Asia/Tokyo"),
        entry("nowhere", "get_current_time", "No/Where"),
        entry("typo", "get_time", "Asia/Tokyo"),
    ]
    hermes.set(signals=TOPICS, context_sources={"custom": custom, **PATIENT})
    # Hermes has not connected yet, and on a busy machine that can outlast one call.
    hermes.execute(
        "from hermes_attune.hermes.profiles import standalone_profile as open_profile\n"
        "open_profile().host.tools('mcp__world_clock__get_current_time', {'timezone': 'UTC'})"
    )
    hermes.say("is the #tokyo office awake?")
    assert 'tokyo (data): ( "timezone": "Asia/Tokyo"' in hermes.last_note
    assert "+09:00" in hermes.last_note
    errors = {each.name: each.error for each in statuses(hermes.profile())}
    assert "Invalid timezone" in errors["nowhere"]
    assert "Hermes has no tool get_time from an MCP server named world-clock" in errors["typo"]


@pytest.mark.both_hermes
def test_an_everyday_chat_through_the_gateway(hermes, tmp_path):
    now = time.time()
    events = meeting("Dentist", now + 2 * 86_400), meeting("Therapy", now + 4 * 86_400)
    (path := tmp_path / "week.ics").write_bytes(calendar(*events).encode())
    with OpenMeteo() as service:
        hung = {
            "name": "hung",
            "command": [sys.executable, "-c", "import time; time.sleep(40)"],
            "topics": ["tokyo"],
        }
        weather = service.options | {"place": "Greenwich"}
        sources = {"calendar": {"urls": [str(path)]}, "weather": weather, "custom": [hung]}
        owners = ["telegram:1"]
        hermes.set(owners=owners, signals=TOPICS, context_sources=sources | {"asked_wait_s": 5})
        hermes.chat("/attune timezone tokyo")
        hermes.chat("¿dónde es el dentista?")
        assert "times in Asia/Tokyo" in hermes.last_note
        assert ('"Dentist"' in hermes.last_note, "Therapy" in hermes.last_note) == (True, False)
        hermes.chat("will it rain tomorrow?")
        hermes.chat("and in Leeds?")
        assert "Forecast in Leeds, England, GB." in hermes.last_note
        hermes.chat("remind me every day at 8 to take my pill")
        assert "Hermes' scheduler runs in another zone" in hermes.last_note
        assert "(data" not in hermes.last_note
        hermes.chat("#tokyo")
        assert "Could not be read for this message: hung." in hermes.last_note
