"""The sources inside real Hermes: its gateway, its history and its MCP client."""

import sys

from hermes_attune.sources.status import statuses
from rig.services.everything import every_source

PATIENT = {"asked_wait_s": 10, "unasked_wait_s": 10}
TOPICS = {"topics": {name: [f"#{name}"] for name in ("recall", "debugging", "tokyo")}}


def test_all_nine_reach_their_owner_in_one_note_and_nobody_else(fresh_hermes, tmp_path):
    hermes = fresh_hermes
    hermes.set(owners=["telegram:1"], signals=TOPICS, budget_chars=3_000)
    hermes.script("Use RabbitMQ.", "Use Kafka.")
    hermes.chat("Which queue should billing use?", chat_id="11")
    hermes.chat("Which queue should billing use?", chat_id="22", user="2")
    hermes.execute(
        "gateway.runner.session_store.reset_session('agent:main:telegram:dm:11')", "chat"
    )
    question = "which billing queue did we choose? #recall #debugging"
    with every_source(hermes.home, tmp_path) as services:
        hermes.set(context_sources=services.settings | PATIENT)
        hermes.chat(question, chat_id="22", user="2")
        assert "(data" not in hermes.last_note
        hermes.chat(question, chat_id="-5", chat_type="group")
        assert "(data" not in hermes.last_note
        assert services.requests() == []

        hermes.chat(question, chat_id="11")
        note = hermes.last_note
        expected = [
            "Local time: ", "% full", "Add the parser", "Dentist", "Thunderstorm", "drowsiness",
            "review request", "Reproduce it.", "Use RabbitMQ.",
        ]  # fmt: skip
        assert [each for each in expected if each not in note] == [], note
        assert "Kafka" not in note
        assert not any(secret in note for secret in services.secrets)
        hermes.chat("ok", chat_id="11")
        assert "Dentist" not in hermes.last_note
        assert "Add the parser" not in hermes.last_note
    assert hermes.refused == []


def test_each_person_sets_their_own_clock(hermes):
    assert hermes.chat("/attune timezone tokyo") == ["Your time zone is now Asia/Tokyo."]
    hermes.chat("hello")
    assert "(Asia/Tokyo, UTC+09:00)" in hermes.last_note
    hermes.configure({"timezone": "America/Lima"})
    hermes.chat("hello", user="2", chat_id=f"{hermes.chat_id}2")
    assert "(America/Lima, UTC-05:00)" in hermes.last_note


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
        "from hermes_attune.hermes.profiles import standalone_workspace as open_workspace\n"
        "open_workspace().host.tools('mcp__world_clock__get_current_time', {'timezone': 'UTC'})"
    )
    hermes.say("is the #tokyo office awake?")
    assert 'tokyo (data): ( "timezone": "Asia/Tokyo"' in hermes.last_note
    assert "+09:00" in hermes.last_note
    errors = {each.name: each.error for each in statuses(hermes.workspace())}
    assert "Invalid timezone" in errors["nowhere"]
    assert "Hermes has no tool get_time from an MCP server named world-clock" in errors["typo"]
