import re
import sys

import pytest

from hermes_attune.core.errors import SourceError
from hermes_attune.sources.health import neuroskill
from hermes_attune.sources.health.wearables import quality
from rig.services.health import HomeAssistant, NeuroSkill
from rig.services.server import closed_port


def running(bench, generation):
    bench.secrets(ATTUNE_NEUROSKILL_TOKEN=NeuroSkill.TOKEN if generation == "daemon" else "")
    return NeuroSkill(generation, bench.clock)


@pytest.fixture(params=["daemon", "old"])
def headset(bench, request):
    with running(bench, request.param) as server:
        yield server


@pytest.fixture
def wearable(bench):
    bench.secrets(ATTUNE_HASS_TOKEN=HomeAssistant.TOKEN)
    with HomeAssistant(bench.clock) as server:
        yield server


def health(bench, headset, **options):
    return bench.source("health", neuroskill_url=headset.url, **options)


def worn(bench, wearable, *extra, **options):
    entities = [*wearable.states, *extra]
    return bench.source("health", home_assistant_url=wearable.url, entities=entities, **options)


def test_unasked_there_are_qualities_and_asked_there_are_figures(bench, headset):
    source = health(bench, headset)
    assert bench.poll(source) is None
    bench.now, headset.scores["cognitive_load"] = bench.now + 30, 83.4
    assert bench.poll(source) == "Consumer sensor estimates, not a diagnosis: high cognitive load."
    asked = bench.ask(source, "health")
    assert "relaxation low (21/100), cognitive load high (83/100)" in asked
    assert ("focus moderate (61/100)" if headset.daemon else "pulse 64 bpm") in asked
    assert "private-app" not in asked + bench.stored()


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"state": "disconnected"}, "not connected"), ({"age_s": 300}, "no current reading")],
)
def test_a_stale_or_disconnected_reading_is_never_passed_on(bench, headset, change, reason):
    headset.scores["drowsiness"] = 95
    vars(headset).update(change)
    source = health(bench, headset)
    assert bench.poll(source) is None
    assert reason in bench.ask(source, "health")
    assert not re.search(r"\d", bench.ask(source, "health"))


def test_poor_contact_is_no_reading(bench):
    with running(bench, "old") as headset:
        headset.contacts = ["poor", "no_signal", "poor", "good"]
        assert "too poor" in bench.ask(health(bench, headset), "health")


def test_sleep_and_related_labels(bench, headset):
    headset.labels = ["bad sleep] after coffee", "lunch"]
    source = health(bench, headset)
    assert bench.ask(source, "sleep").endswith(
        "Sleep recorded in the last 24 hours: 5 h 15 min (1 h deep, 45 min REM)."
        ' Related labels in NeuroSkill: "bad sleep) after coffee" (Sun 1 Mar).'
    )
    assert bench.signal(source, "fatigue").endswith(
        "Little sleep was recorded in the last 24 hours."
    )
    assert bench.signal(source, "debugging") is None
    bench.now, headset.epochs = bench.now + 601, {"wake": 900}
    assert "recorded no sleep" in bench.ask(source, "sleep")


def test_a_comparison_gives_directions_and_is_kept_for_ten_minutes(bench, headset):
    headset.means["engagement"] = (0, 60)
    text = bench.ask(health(bench, headset), "trends")
    assert text.endswith("before: relaxation higher, drowsiness higher, mood steady.")
    bench.now += 599
    assert "drowsiness higher (30 to 45)" in bench.ask(health(bench, headset), "trends", "health")
    assert len(headset.commands("compare")) == 1
    bench.now += 2
    bench.ask(health(bench, headset), "trends")
    assert len(headset.commands("compare")) == 2


def test_a_failed_command_is_reported_beside_the_others(bench, headset):
    headset.failing = {"compare"}
    text = bench.ask(health(bench, headset), "trends", "health")
    assert "Headset now" in text
    assert "compare failed: no data in range" in text
    with pytest.raises(SourceError, match="compare failed"):
        bench.ask(health(bench, headset), "trends")


def test_labels_are_written_only_when_opted_in_and_not_repeated(bench, headset):
    bench.signal(health(bench, headset), "deep_work")
    assert headset.labels == []
    for _ in range(2):
        bench.signal(health(bench, headset, write_labels=True), "deep_work", "debugging")
    bench.now, headset.state = bench.now + 30, "disconnected"
    bench.signal(health(bench, headset, write_labels=True), "frustration")
    assert headset.labels == ["attune: deep work"]


@pytest.mark.parametrize(
    ("minutes_apart", "scores", "expected"),
    [
        (5, [80, 80, 80, 65, 55, 80], [None, None, False, True, None, None]),
        (5, [80, 40, 80, 80], [None] * 4),
        (60, [80, 80, 80], [None] * 3),
    ],
)
def test_an_alert_needs_a_sustained_score_and_its_own_opt_in(
    bench, minutes_apart, scores, expected
):
    seen = []
    with running(bench, "daemon") as headset:
        for score in scores:
            bench.now += minutes_apart * 60
            headset.scores |= {"drowsiness": score, "cognitive_load": score}
            alerts = bench.alerts(health(bench, headset, alerts=True))
            assert {each.kind for each in alerts} in (set(), {"drowsiness", "load"})
            assert bench.alerts(health(bench, headset)) == []
            seen.append(alerts[0].lingering if alerts else None)
    assert seen == expected


def test_tokens_of_the_daemon(bench):
    with NeuroSkill("daemon", bench.clock) as headset:
        with pytest.raises(SourceError, match=r"401.*ATTUNE_NEUROSKILL_TOKEN"):
            bench.poll(health(bench, headset))
        settings = bench.home / ("Library/Application Support" if sys.platform == "darwin" else "")
        (settings / "skill/daemon").mkdir(parents=True)
        (settings / "skill/daemon/auth.token").write_text(f"{NeuroSkill.TOKEN}\n")
        assert "focus moderate" in bench.ask(health(bench, headset), "health")
        assert neuroskill._daemon_token("http://desk.example") == ""
        bench.secrets(ATTUNE_NEUROSKILL_TOKEN=NeuroSkill.READER_TOKEN)
        assert "focus moderate" in bench.ask(health(bench, headset), "health")
        assert headset.asked("/v1/activity/latest-bands")


def test_the_older_app_is_found_when_no_daemon_answers(bench, monkeypatch):
    with closed_port() as port, running(bench, "old") as headset:
        absent = f"127.0.0.1:{port}"
        monkeypatch.setattr(neuroskill, "USUAL_ADDRESSES", (absent, f"127.0.0.1:{headset.port}"))
        assert "pulse 64" in bench.ask(bench.source("health"), "health")
        monkeypatch.setattr(neuroskill, "USUAL_ADDRESSES", (absent, absent))
        with pytest.raises(SourceError, match="NeuroSkill cannot be reached"):
            bench.alerts(bench.source("health", alerts=True))


@pytest.mark.parametrize(
    ("entity", "state", "unit", "quality"),
    [
        ("ring_sleep_score", 52, None, "poor sleep"),
        ("ring_sleep_score", 85, None, None),
        ("ring_sleep_score", 0, None, None),
        ("ring_readiness_score", 48, None, "low readiness"),
        ("strap_recovery_score", 20, "%", "low recovery"),
        ("watch_recovery_time", 20, "h", None),
        ("watch_body_battery", 12, "%", "low energy"),
        ("watch_body_battery_drained", 12, "%", None),
        ("watch_battery", 12, "%", None),
        ("watch_stress_level", 88, None, "high stress"),
        ("ring_total_sleep_duration", 5.2, "h", "short sleep"),
        ("ring_total_sleep_duration", 450, "min", None),
        ("ring_deep_sleep_duration", 1.1, "h", None),
        ("watch_heart_rate", 150, "bpm", None),
    ],
)
def test_what_a_wearable_says_unasked(bench, wearable, entity, state, unit, quality):
    wearable.set(f"sensor.{entity}", state, unit)
    expected = quality and f"Consumer sensor estimates, not a diagnosis: {quality}."
    assert bench.poll(worn(bench, wearable)) == expected


def test_only_current_wearable_readings_are_given(bench, wearable):
    wearable.set("sensor.resting_heart_rate", 54, "bpm", age_s=3 * 3_600)
    wearable.set("sensor.heart_rate", 99, "bpm", age_s=3 * 3_600)
    wearable.set("sensor.sleep_score", 41, age_s=30 * 3_600)
    wearable.set("sensor.steps", "unavailable")
    source = worn(bench, wearable, "sensor.typo")
    assert bench.ask(source, "health").endswith(
        "Wearable: Resting heart rate 54 bpm (3 hours ago);"
        " no current reading of Heart rate, Sleep score, Steps and 1 more."
    )
    assert bench.poll(source) is None
    assert bench.ask(source, "trends") is None


def test_hermes_own_token_goes_only_to_hermes_own_home_assistant(bench, wearable):
    wearable.set("sensor.steps", 4_200)
    bench.secrets(HASS_URL=wearable.url + "/", HASS_TOKEN=wearable.TOKEN)
    assert "Steps 4200" in bench.ask(bench.source("health", entities="sensor.steps"), "health")
    with HomeAssistant() as other, pytest.raises(SourceError, match="add ATTUNE_HASS_TOKEN"):
        bench.poll(worn(bench, other, "sensor.steps"))


def test_a_refused_token_is_not_tried_again_at_once(bench, wearable):
    bench.secrets(ATTUNE_HASS_TOKEN="wrong")
    for _ in range(3):
        with pytest.raises(SourceError, match="401 Unauthorized; check ATTUNE_HASS_TOKEN"):
            bench.poll(worn(bench, wearable, "sensor.typo"))
    assert len(wearable.requests) == 1
    bench.secrets(ATTUNE_HASS_TOKEN=wearable.TOKEN)
    with pytest.raises(SourceError, match=r"no entity sensor\.typo"):
        bench.poll(worn(bench, wearable, "sensor.typo"))


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("sleep minutes to fall asleep", None),
        ("time falling asleep", None),
        ("sleep onset sleep time", None),
        ("asleep core", None),
        ("sleep minutes asleep", "short sleep"),
        ("total sleep duration", "short sleep"),
    ],
)
def test_only_the_whole_nights_length_can_be_short_sleep(words, said):
    assert quality({"words": words, "state": "45", "unit": "min"}) == said
