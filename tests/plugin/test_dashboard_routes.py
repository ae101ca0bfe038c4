import re

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from hermes_attune.plugin.dashboard import router
from rig.hermes import REPOSITORY

pytestmark = pytest.mark.both_hermes


@pytest.fixture
def client():
    app = FastAPI()
    app.include_router(router)
    return TestClient(app)


def test_names_and_the_billed_model_come_from_hermes(hermes, client, monkeypatch):
    hermes.chat("hello", name="Member A", chat_type="group", chat_name="Team chat")
    monkeypatch.setenv("HERMES_HOME", str(hermes.home))
    assert client.get("/overview").json()["names"] == {
        "people": {"telegram:1": "Member A"},
        "chats": {f"telegram:{hermes.chat_id}": "Team chat"},
    }
    assert client.get("/report").json()["unpriced_models"] == ["stand-in"]


@pytest.mark.parametrize("profile", ["missing", "../home", " "])
def test_an_unknown_profile_is_an_error_and_nothing_is_written(client, home, profile):
    change = {"name": "urgency", "muted": True}
    assert client.post("/states", params={"profile": profile}, json=change).status_code == 404
    assert not (home / "config.yaml").exists()


def test_refusals_name_their_cause(client, home):
    assert client.get("/turns?kind=other").status_code == 422
    assert "both" in client.get("/turns?person=local").json()["detail"]
    assert "no such rule" in client.post("/rules/1/drop").json()["detail"]
    assert "no such source" in client.post("/sources/other/check").json()["detail"]
    (home / "config.yaml").write_text("plugins: [")
    refusal = client.post("/states", json={"name": "urgency", "muted": True})
    assert refusal.status_code == 409 and "config.yaml" in refusal.json()["detail"]


def test_the_commands_that_the_tab_offers_turn_their_sources_on(client, command):
    script = (REPOSITORY / "dashboard" / "index.js").read_text(encoding="utf-8")
    offered = re.findall(r'^    (\w+): \[".*", "(\S+) (\S+)"\],$', script, re.MULTILINE)
    assert len(offered) == 7
    for _, key, value in offered:
        assert command("set", f"context_sources.{key}", value)[0] == 0
    on = {
        each["name"] for each in client.get("/overview").json()["sources"] if each["state"] != "off"
    }
    assert on == {name for name, _, _ in offered}
