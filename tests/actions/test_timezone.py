"""`/attune timezone`, and whose zone a time is shown in."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from hermes_attune.actions import slash
from hermes_attune.actions.timezone import set_zone
from hermes_attune.core.speaker import LOCAL_SPEAKER, Speaker
from hermes_attune.services.profile import Profile
from hermes_attune.services.zones import zone_for, zone_name, zone_of
from rig.services.server import Response, Server

ANN = Speaker("telegram:1", "telegram:1", owner=True, direct=True, shared=False)
ANN_IN_A_GROUP = Speaker("telegram:1", "telegram:-5", owner=True, direct=False, shared=False)
_KEYS = ("name", "country", "country_code", "timezone", "population", "feature_code")
_PLACES = [
    ("Harrogate", "United Kingdom", "GB", "Europe/London", 75_000, "PPL"),
    ("Harrogate", "United States", "US", "America/New_York", 4_000, "PPL"),
    ("Harrogate North", "Australia", "AU", "Australia/Adelaide", 90_000, "PPL"),
    ("Trujillo", "Peru", "PE", "America/Lima", 900_000, "PPLA"),
    ("Trujillo", "Venezuela", "VE", "America/Caracas", 100_000, "PPLA"),
    ("Estados Unidos", "United States", "US", "America/Chicago", 330_000_000, "PCLI"),
]


class Geocoder(Server):
    def answer(self, request):
        asked.append(name := request.query["name"])
        if name == "Outage":
            return Response({}, 500)
        found = [dict(zip(_KEYS, each, strict=True)) for each in _PLACES if name in each[0]]
        return Response({"results": found} if found else {})


asked = []


@pytest.fixture
def profile(home, configure):
    asked.clear()
    with Geocoder() as geocoder:
        weather = {"enabled": False, "geocoding_url": geocoder.url}
        configure(owners=["telegram:1"], context_sources={"weather": weather})
        yield Profile.at(home)


def at(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Leeds", "Europe/London"),
        ("Malaga", "Europe/Madrid"),
        ("Spain", "Europe/Madrid"),
        ("india", "Asia/Kolkata"),
        ("Germany", "Europe/Berlin"),
        ("KENYA", "Africa/Nairobi"),
        ("Córdoba, Spain", "Europe/Madrid"),
        ("cordoba, argentina", "America/Argentina/Cordoba"),
        ("EST", "America/New_York"),
        ("Boston, USA", "America/New_York"),
        ("Москва", "Europe/Moscow"),
        ("北京", "Asia/Shanghai"),
        ("Etc/GMT+5", "Etc/GMT+5"),
        ("Etc/GMT-5", "Etc/GMT-5"),
        ("UTC − 3", "UTC-03:00"),
    ],
)
def test_a_known_place_is_found_without_asking_any_service(profile, written, name):
    assert slash.answer(profile, ANN, f"timezone {written}") == f"Your time zone is now {name}."
    assert asked == []


@pytest.mark.parametrize(
    ("written", "name"), [("Harrogate", "Europe/London"), ("Trujillo, Peru", "America/Lima")]
)
def test_another_town_is_found_by_the_geocoder(profile, written, name):
    assert set_zone(profile, ANN, written) == name


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Córdoba", "Europe/Madrid or America/Mexico_City or America/Argentina/Cordoba"),
        ("Trujillo", "America/Lima or America/Caracas"),
        ("Brasil", "America/Sao_Paulo or America/Manaus"),
        ("Australia", "Give Australia/Sydney or Australia/Brisbane or Australia/Adelaide"),
        ("Estados Unidos", "America/New_York or America/Chicago"),
        ("Nowhereatall", "no such zone"),
        ("Outage", "could not be looked up"),
        (",", "no such zone"),
    ],
)
def test_in_doubt_it_asks_and_changes_nothing(profile, written, said):
    set_zone(profile, ANN, "Tokyo")
    assert said in slash.answer(profile, ANN, f"timezone {written}")
    assert zone_name(zone_for(profile, ANN)) == "Asia/Tokyo"


def test_a_zone_set_in_private_stays_out_of_groups_and_the_other_way_round(profile):
    slash.answer(profile, ANN, "timezone Tokyo")
    assert "Tokyo" not in slash.answer(profile, ANN_IN_A_GROUP, "timezone")
    assert "in this chat is now" in slash.answer(profile, ANN_IN_A_GROUP, "timezone Lima")
    zones = [zone_name(zone_for(profile, each)) for each in (ANN, ANN_IN_A_GROUP)]
    assert zones == ["Asia/Tokyo", "America/Lima"]


def test_the_only_owner_has_one_zone_in_the_chat_and_the_terminal(profile):
    for speaker, town in ((LOCAL_SPEAKER, "Tokyo"), (ANN, "Lima"), (LOCAL_SPEAKER, "Paris")):
        name = set_zone(profile, speaker, town)
        assert zone_name(zone_of(profile)) == zone_name(zone_for(profile, ANN)) == name
    assert zone_name(zone_of(profile, "telegram:2")) == ""


@pytest.mark.parametrize(
    ("written", "name", "clock"),
    [
        ("europe/LISBON", "Europe/Lisbon", "12:00"),
        ("São Paulo", "America/Sao_Paulo", "09:00"),
        ("UTC+5:30", "UTC+05:30", "17:30"),
        ("gmt-8", "UTC-08:00", "04:00"),
        ("utc", "UTC", "12:00"),
        ("default", "Asia/Tokyo", "21:00"),
    ],
)
def test_a_zone_is_taken_as_people_write_it(converse, written, name, clock):
    chat = converse(time=True, zone="Asia/Tokyo")
    assert set_zone(chat.profile, LOCAL_SPEAKER, written) == name
    assert f" {clock} (" in chat.say()
    assert name in slash.answer(chat.profile, LOCAL_SPEAKER, "timezone")


@pytest.mark.parametrize(
    ("written", "fix"),
    [("Europe/Lisbonn", "did you mean Europe/Lisbon"), ("../x", "use one"), ("UTC+40", "use one")],
)
def test_a_wrong_zone_is_refused_with_the_fix(converse, written, fix):
    with pytest.raises(ValueError, match=fix):
        set_zone(converse().profile, LOCAL_SPEAKER, written)


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed here")
def test_the_machines_zone_follows_daylight_saving(monkeypatch, home):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        moments = [at(2026, 11, 1, hour, 30) for hour in (5, 6)]
        local = [datetime.fromtimestamp(each, zone_of(Profile.at(home))) for each in moments]
        seen = [(each.hour, each.utcoffset(), each.timestamp()) for each in local]
    time.tzset()
    assert seen == [(1, timedelta(hours=-4), moments[0]), (1, timedelta(hours=-5), moments[1])]
