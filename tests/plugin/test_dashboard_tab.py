import json
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from hermes_attune import Attune, Turn
from hermes_attune.actions.rules import list_rules
from hermes_attune.hermes.probe.stand_in import REPLY
from hermes_attune.services.profile import Profile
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
RULE = "never push without asking"
DESKTOP, PHONE = {"width": 1440, "height": 1080}, {"width": 390, "height": 844}
ENABLED = {"enabled": ["attune"]}
VIEWS = ("Summary", "People", "Turns", "Settings")
EMPTY_CALENDAR = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:test\r\nEND:VCALENDAR\r\n"
# Paints each text's backgrounds and then its colour, so that the browser does the blending.
LOWEST_CONTRAST = """() => {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const paint = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((v) =>
      v / 255 <= 0.04045 ? v / 255 / 12.92 : ((v / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const texts = [...document.querySelectorAll(".attune *")].filter((each) =>
    each.checkVisibility() && [...each.childNodes].some((node) => node.nodeType === 3));
  return texts.map((text) => {
    const layers = [];
    for (let each = text; each; each = each.parentElement) {
      layers.unshift(getComputedStyle(each).backgroundColor);
    }
    const behind = ["white", ...layers].map(paint).at(-1);
    const ratio = paint(getComputedStyle(text).color) / behind;
    return [Math.max(ratio, 1 / ratio), text.textContent];
  }).sort((one, other) => one[0] - other[0])[0];
}"""
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    """Real turns first, so that the tab has something to show."""
    rig = Hermes(tmp_path_factory.mktemp("dashboard"))
    rig.install_as_folder()
    rig.configure({"model": {"default": "claude-sonnet-4-6"}})
    rig.set(context_sources={"system": True, "calendar": {"urls": ["team.ics"]}})
    for number in range(5):
        rig.say("thanks, that is all for today", session=f"unfolded-{number}")
    rig.set(routing={"mode": "narrow", "fallback": "fold"})
    rig.say(ANGRY)
    rig.script([("todo", {})], [("todo", {})])
    rig.say("what's on my calendar today?")
    rig.say(f"From now on, {RULE}.")
    rig.script([("terminal", {"command": "git push"})])
    rig.say("fix the failing import test")
    rig.say("still failing")
    rig.model.answer = lambda body: REPLY if body.get("tools") else "git bisect"
    rig.say("run {{that git command to find the bad commit}}")
    group = {"chat_id": "-1001", "chat_type": "group", "chat_name": "Team chat"}
    rig.chat("urgent, I need the restart command asap, prod is down", name="Member A", **group)
    rig.chat("From now on, never delete files in data/.", user="2", name="Member B", chat_id="2")
    rig.restart()
    with closing(sqlite3.connect(rig.home / "state.db")) as history, history:
        for table in ("sessions", "session_model_usage"):  # the stand-in has no price
            history.execute(f"UPDATE {table} SET billing_provider = 'anthropic'")
    (rig.home / "profiles" / "work").mkdir(parents=True)
    (rig.home / "profiles" / "work" / "config.yaml").write_text(json.dumps(rig.config))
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
    assert CHROMIUM, "these tests need chromium on PATH; .ci/run installs it"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        page = browser.new_page(viewport=DESKTOP)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        yield page
        browser.close()


@pytest.fixture
def page(tab, address):
    tab.set_viewport_size(DESKTOP)
    tab.goto(f"{address}/attune")
    tab.wait_for_selector("#attune-sources")
    return tab


@pytest.fixture
def work(rig, page, address):
    """A second profile with no turns, and the tab open on it."""
    home = rig.home / "profiles" / "work"
    shutil.rmtree(home / "attune", ignore_errors=True)
    (home / "config.yaml").write_text(json.dumps(rig.config))
    page.goto(f"{address}/attune?profile=work")
    expect(page.locator("#attune-sources li", has_text="calendar")).to_contain_text("failing")
    expect(page.locator("#attune-sources")).not_to_contain_text("checking")
    profile = Profile.at(home)
    yield profile
    profile.store.close()


def press(page, name):
    page.locator(".attune").get_by_role("button", name=name, exact=True).click()


def saving(page):
    return page.expect_response(re.compile(r"/attune/(chats|states)\?"))


def add_turns(home, senders):
    attune = Attune(home=home)
    for sender in senders:
        attune.prepare(Turn("hello", platform="telegram", sender_id=sender, chat_id="1"))
    attune.close()


def test_it_opens_on_what_was_done_with_the_figures_of_report(page, rig):
    report = json.loads(rig.run("attune", "report", "--json").stdout)
    tiles = page.locator("#attune-done strong")
    expect(tiles.last).to_contain_text("$")
    *counts, saved = tiles.all_inner_texts()
    assert counts == ["2", "1", "2", "1"]
    assert float(saved[1:]) == pytest.approx(report["estimated_saving"]["net_usd"], abs=0.005)
    savings = page.locator("#attune-savings")
    expect(savings).to_contain_text(f"{report['estimated_replay']['outcomes'][1]['share']:.0%}")
    expect(savings).to_contain_text("Only conversations begun since")
    expect(savings.locator(".attune-gain")).not_to_have_count(0)
    expect(savings.locator(".attune-dates span")).to_have_count(3)
    expect(page.locator("#attune-misses")).to_contain_text("todo")
    expect(page.locator(".attune").get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize("theme", ["nous-blue", "default"])
def test_each_view_is_legible_and_fits_a_phone(page, theme):
    """With ATTUNE_SCREENSHOTS set to a folder, it leaves a picture of each."""
    page.evaluate("theme => window.__HERMES_PLUGIN_SDK__.api.setTheme(theme)", theme)
    page.reload()
    expect(page.locator("#attune-savings")).to_contain_text("Net saving")
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        for view in VIEWS:
            press(page, view)
            if folder := os.environ.get("ATTUNE_SCREENSHOTS"):
                path = Path(folder, f"{theme}-{size['width']}-{view}.png")
                page.screenshot(path=path, animations="disabled")
            contrast, text = page.evaluate(LOWEST_CONTRAST)
            assert contrast >= 4.5, text
            controls = page.locator(".attune :is(button, label, select, summary):visible")
            boxes = controls.evaluate_all("all => all.map(e => e.getBoundingClientRect().toJSON())")
            assert min(box["height"] for box in boxes) >= 44
            assert max(box["right"] for box in boxes) <= size["width"]
            nav = page.locator(".attune nav").bounding_box()
            assert nav["y"] < 300 and nav["height"] < 50


def test_turns_are_named_filtered_and_searched(page, rig):
    press(page, "Turns")
    rows, entries = page.locator("#attune-turns li"), journal.since(rig.profile().store, 0)
    expect(rows).to_have_count(sum(bool(each.note) for each in entries))
    page.get_by_label("Search notes and phrases").fill("STUPID")
    expect(rows).to_have_count(1)
    expect(rows.locator("pre")).to_have_text(entries[5].note)
    for shown in ("frustration", "“", "%", "reached the model"):
        expect(rows).to_contain_text(shown)
    page.get_by_label("Search notes and phrases").fill("")
    page.get_by_label("Whose turns").select_option(label="Member A in Team chat")
    expect(rows).to_have_text([re.compile("Member A in Team chat.*urgency")])
    press(page, "Summary")
    page.get_by_role("button", name="Failed attempts noticed").click()
    expect(rows).to_have_text([re.compile("still failing")] * 2)


def test_a_persons_rules_and_held_calls_are_shown_and_a_rule_can_be_dropped(page, rig):
    press(page, "People")
    people = page.locator("#attune-people .attune-rows > li")
    expect(people.first).to_contain_text("held a call to terminal")
    expect(people.filter(has_text="Member B")).to_contain_text("never delete files")
    people.first.get_by_role("button", name="Drop").dblclick()
    assert len(list_rules(rig.profile())) == 2
    people.first.get_by_role("button", name="Drop").click()
    press(page, "Drop for good")
    expect(people.first.locator(".attune-rule")).to_have_count(0)
    assert [rule.person for rule in list_rules(rig.profile())] == ["telegram:2"]


def test_a_source_can_be_mended_and_checked_again(page, rig):
    calendar = page.locator("#attune-sources li", has_text="calendar")
    for shown in ("failing", "team.ics", "hermes attune set context_sources.calendar.urls"):
        expect(calendar).to_contain_text(shown)
    (rig.home / "team.ics").write_text(EMPTY_CALENDAR)
    press(page, "Check calendar now")
    expect(calendar).to_contain_text("working")
    page.reload()
    expect(calendar).to_contain_text("working")
    expect(calendar).not_to_contain_text("team.ics")


def test_a_new_profile_says_what_to_do_and_what_is_wrong(page, rig, work):
    alerts = page.locator(".attune").get_by_role("alert")
    expect(page.locator("#attune-welcome")).to_contain_text(RULE)
    expect(page.locator("#attune-sources")).to_contain_text("hermes -p work attune set")
    expect(page.locator("#attune-sources li", has_text="calendar")).to_contain_text("failing")
    expect(alerts).to_have_count(0)
    (work.home / "config.yaml").write_text("plugins: {enabled: [attune], disabled: [attune]}")
    press(page, "Refresh")
    expect(alerts).to_contain_text("hermes -p work plugins enable attune")


def test_in_observe_it_shows_what_report_says_could_be_saved(page, rig, work):
    ends = [closing(sqlite3.connect(home / "state.db")) for home in (rig.home, work.home)]
    with ends[0] as history, ends[1] as copy:
        history.backup(copy)
    (work.home / "config.yaml").write_text(json.dumps(rig.config | {"plugins": ENABLED}))
    add_turns(work.home, ["7"])
    press(page, "Refresh")
    report = json.loads(rig.run("-p", "work", "attune", "report", "--json").stdout)
    fallback, outcomes = (
        report["recommendation"]["fallback"],
        report["estimated_replay"]["outcomes"],
    )
    (best,) = (each for each in outcomes if each["fallback"] == fallback)
    tile = page.get_by_role("button", name="Could have been saved").locator("strong")
    assert float(tile.inner_text()[1:]) == pytest.approx(best["net_usd"], abs=0.005)
    expect(page.locator("#attune-savings")).to_contain_text("attune set routing.mode narrow")


def test_a_damaged_store_is_told_of_and_mutes_survive_it(page, work):
    press(page, "People")
    with saving(page):
        page.get_by_role("switch", name="Mute You").click()
    for each in work.store.path.parent.glob("attune.db*"):
        each.unlink()
    work.store.path.write_bytes(b"not a database" * 99)
    page.reload()
    expect(page.get_by_role("alert").filter(has_text="damaged")).to_contain_text("were restored")
    press(page, "People")
    expect(page.get_by_role("switch", name="Mute You")).to_be_checked()


def test_the_chosen_profile_is_changed_after_a_second_click_in_the_sidebar(page, rig, work):
    page.locator("#hermes-profile-switcher").click()
    page.get_by_role("option").first.click()
    expect(page.locator("#attune-done")).to_be_visible()
    page.locator("#hermes-profile-switcher").click()
    page.get_by_role("option", name="work").click()
    for name, link in (("urgency", "Attune"), ("still failing", "Logs")):
        page.get_by_role("link", name=link).click()
        page.get_by_role("link", name="Attune").click()
        press(page, "Settings")
        with saving(page):
            page.get_by_role("switch", name=name).click()
    assert work.settings().signals.disabled == ("persists", "urgency")
    assert rig.profile().settings().signals.disabled == ()


def test_a_failed_save_is_explained_beside_its_switch(page, work):
    page.set_viewport_size(PHONE)
    press(page, "Settings")
    (work.home / "config.yaml").write_text("plugins: [")
    page.get_by_role("switch", name="told to stop").click()
    failure = page.locator("#attune-mutes").get_by_role("alert")
    expect(failure).to_be_in_viewport()
    expect(failure).to_have_text(re.compile(r"^Not saved: [^{]*config\.yaml"))
    expect(page.get_by_role("switch", name="told to stop")).not_to_be_checked()


def test_the_same_spot_unmutes_and_everyone_has_a_switch(page, work):
    add_turns(work.home, map(str, range(100, 160)))
    press(page, "Refresh")
    press(page, "People")
    box = page.get_by_role("switch", name="telegram:103").bounding_box()
    for muted in ([("telegram:103", "telegram:1")], []):
        with saving(page):
            page.mouse.click(box["x"] + 5, box["y"] + 5)
        assert all_muted(work.store) == muted
    press(page, "Show all 61")
    expect(page.locator("#attune-people").get_by_role("switch")).to_have_count(61)
    page.get_by_label("Find a name or id").fill(":159")
    expect(page.locator("#attune-people").get_by_role("switch")).to_have_count(1)


def test_stored_markup_stays_text_and_refresh_keeps_older_turns(page, work):
    add_turns(work.home, [MARKUP] * 60)
    work.store.write("UPDATE turns SET note = ?", (MARKUP,))
    press(page, "Refresh")
    press(page, "Turns")
    expect(page.locator("#attune-turns pre").first).to_have_text(MARKUP)
    expect(page.locator("#attune-people")).to_contain_text(MARKUP)
    assert page.evaluate("[window.ran, document.querySelector('#injected')]") == [None, None]
    press(page, "Older turns")
    expect(page.locator("#attune-turns li")).to_have_count(50)
    add_turns(work.home, ["7"])
    press(page, "Refresh")
    expect(page.locator("#attune-turns li")).to_have_count(61)


def test_the_routes_need_the_dashboards_token(page, address):
    token = {"X-Hermes-Session-Token": page.evaluate("window.__HERMES_SESSION_TOKEN__")}
    with httpx.Client(base_url=f"{address}/api/plugins/attune", trust_env=False) as client:
        assert client.get("/turns").status_code == 401
        assert client.post("/states", json={"name": "urgency", "muted": True}).status_code == 401
        assert client.get("/turns", headers=token).status_code == 200
        assert client.get("/turns?profile=missing", headers=token).status_code == 404
        first_fields = {"sources", "routing_mode", "days", "net_tokens", "misses", "chats"}
        assert client.get("/overview", headers=token).json().keys() >= first_fields
