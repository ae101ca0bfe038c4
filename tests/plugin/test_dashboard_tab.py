import os
import shutil
import socket
import subprocess
import time

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from hermes_attune import Attune, Turn
from hermes_attune.store import journal
from hermes_attune.store.mutes import all_muted
from rig.hermes import Hermes

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
MARKUP = "<img src=x onerror=window.ran=1><b id=injected>bold</b>"
ANGRY = "this stupid thing still won't compile, I've been at this for hours"
expect.set_options(timeout=30_000)

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH; .ci/run installs it")


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    """Real turns first, so that the tab has something to show."""
    rig = Hermes(tmp_path_factory.mktemp("dashboard"))
    rig.install_as_folder()
    missing_file = {"urls": ["team.ics"]}
    rig.set(
        routing={"mode": "narrow", "fallback": "fold"},
        context_sources={"system": True, "calendar": missing_file},
    )
    rig.say(ANGRY)
    rig.script([("todo", {})], [("todo", {})])
    rig.say("what's on my calendar today?")
    rig.say("urgent, I need the restart command asap, prod is down")
    rig.restart()
    yield rig
    rig.close()


@pytest.fixture(scope="module")
def address(rig):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    command = [
        "-m",
        "hermes_cli.main",
        "dashboard",
        "--no-open",
        "--skip-build",
        "--port",
        str(port),
    ]
    with (
        rig.output.open("ab") as log,
        subprocess.Popen([rig.python, *command], env=rig.env, stdout=log, stderr=log) as server,
    ):
        try:
            while not _listens(port):
                assert server.poll() is None, rig.output.read_text()
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def tab(address):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        page = browser.new_page(viewport={"width": 1440, "height": 1080})
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        yield page
        browser.close()


@pytest.fixture
def page(tab, address):
    tab.goto(f"{address}/attune")
    tab.wait_for_selector("#attune-turns li")
    return tab


def test_the_tab_shows_turns_savings_misses_and_sources(page, rig):
    angry = page.locator("#attune-turns li").last
    expect(angry.locator("pre")).to_have_text(journal.since(rig.profile().store, 0)[0].note)
    for shown in ("frustration", "“", "signals", "reached the model"):
        expect(angry).to_contain_text(shown)
    expect(page.locator("#attune-savings .attune-gain")).not_to_have_count(0)
    expect(page.locator("#attune-misses")).to_contain_text("todo")
    expect(page.locator("#attune-sources tr", has_text="calendar")).to_contain_text("failing")
    if path := os.environ.get("ATTUNE_SCREENSHOT"):
        page.screenshot(path=path)


def test_the_switches_mute_a_chat_and_a_state(page, rig):
    for name in ("local", "urgency"):
        page.get_by_role("switch", name=name).click()
        expect(page.get_by_role("switch", name=name)).to_be_checked()
    assert all_muted(rig.profile().store) == [("local", "local")]
    assert rig.profile().settings().signals.disabled == ("urgency",)
    page.get_by_role("switch", name="local").click()
    expect(page.get_by_role("switch", name="local")).not_to_be_checked()
    assert all_muted(rig.profile().store) == []


def test_stored_markup_stays_text_and_older_turns_load(page, rig):
    attune = Attune(home=rig.home)
    for _ in range(25):
        attune.prepare(Turn("hello", platform="telegram", sender_id=MARKUP, chat_id="1"))
    attune.close()
    rig.profile().store.write("UPDATE turns SET note = ? WHERE chat = 'telegram:1'", (MARKUP,))
    page.get_by_role("button", name="Refresh").click()
    expect(page.locator("#attune-turns pre").first).to_have_text(MARKUP)
    expect(page.locator("#attune-mutes")).to_contain_text(MARKUP)
    assert page.evaluate("[window.ran, document.querySelector('#injected')]") == [None, None]
    page.get_by_role("button", name="Older turns").click()
    expect(page.locator("#attune-turns li")).to_have_count(28)


def test_the_routes_need_the_dashboards_token(page, address):
    token = {"X-Hermes-Session-Token": page.evaluate("window.__HERMES_SESSION_TOKEN__")}
    with httpx.Client(base_url=f"{address}/api/plugins/attune", trust_env=False) as client:
        assert client.get("/turns").status_code == 401
        assert client.post("/states", json={"name": "urgency", "muted": True}).status_code == 401
        assert client.get("/turns", headers=token).status_code == 200
        assert client.get("/turns?profile=missing", headers=token).status_code == 404
