import re

import pytest

from hermes_attune.core.errors import SourceError
from rig.services.open_meteo import OpenMeteo
from rig.services.server import Response


@pytest.fixture
def service(bench):
    with OpenMeteo(bench.clock) as server:
        yield server


def weather(bench, service, **options):
    return bench.source("weather", **service.options | options)


def test_the_forecast_has_the_places_days_and_the_readers_hours_and_keeps_its_credit(
    bench, service
):
    service.offset_s, service.rain_in_hours = -10 * 3_600, 3
    assert bench.ask(weather(bench, service), room=280) == (
        "Now in Leeds, England, GB: overcast, 10°C, feels like 6°C, wind 16 km/h."
        " Precipitation is likely from Mon 2 Mar 11:00 UTC."
        " Sun 1 Mar: light rain, 0 to 12°C, 80% chance of precipitation, sunset 03:55 UTC."
        " Mon 2 Mar: clear, 0 to 12°C. Weather data by Open-Meteo.com."
    )


def test_imperial_units(bench, service):
    text = bench.ask(weather(bench, service, units="imperial"))
    assert "50°F, feels like 43°F, wind 10 mph" in text


@pytest.mark.parametrize(
    ("place", "latitude", "longitude"),
    [
        ("Portland", 45.52, -122.68),
        ("portland, maine, USA", 43.66, -70.26),
        ("Portland, ME", 43.66, -70.26),
        ("Pasadena, CA", 34.15, -118.14),
        ("Pasadena, Canada", 49.02, -57.6),
        ("Leeds, UK", 53.8, -1.55),
        ("Córdoba, Andalucia", 37.89, -4.77),
        ("Greenwich", 51.48, 0),
        ("東京", 35.69, 139.69),
        ("53.79648, -1.54785", 53.8, -1.55),
        ("33.87° S, 151.21° E", -33.87, 151.21),
        ("52,52; 13,41", 52.52, 13.41),
        ([0, -78.5], 0, -78.5),
    ],
)
def test_places_as_people_write_them(bench, service, place, latitude, longitude):
    bench.ask(weather(bench, service, place=place))
    query = service.asked("/v1/forecast")[0].query
    assert (float(query["latitude"]), float(query["longitude"])) == (latitude, longitude)


@pytest.mark.parametrize(
    ("place", "outage", "message"),
    [
        ("", None, r"set weather\.place"),
        ("Nowhere", None, 'no place called "Nowhere"'),
        ("Leeds, France", None, "no place called"),
        ("139.69, 35.69", None, "latitude within"),
        ("1, 2", Response({"error": True, "reason": "Bad hourly"}, 400), "refused: Bad hourly"),
        ("1, 2", Response({"error": True}, 429), "limiting requests"),
        ("1, 2", Response({}), "no current weather"),
        ("1, 2", Response("<html>"), "not answer in JSON"),
    ],
)
def test_errors_name_the_cause(bench, service, place, outage, message):
    service.outage = outage
    with pytest.raises(SourceError, match=message):
        bench.ask(weather(bench, service, place=place))


def test_missing_fields_are_left_out(bench, service):
    daily = {"time": ["2026-03-02", None], "weather_code": [], "sunset": None}
    service.outage = Response({"current": {"temperature_2m": 0}, "hourly": None, "daily": daily})
    assert bench.ask(weather(bench, service, place="1, 2")) == (
        "Now at the user's place: 0°C. Weather data by Open-Meteo.com."
    )


def test_only_severe_weather_is_said_unasked_and_requests_are_shared(bench, service):
    assert bench.poll(weather(bench, service)) is None
    bench.ask(weather(bench, service))
    bench.now, service.code = bench.now + 1_800, 95
    assert bench.poll(weather(bench, service)) == (
        "Thunderstorm in Leeds, England, GB. Weather data by Open-Meteo.com."
    )
    assert (len(service.asked("/v1/search")), len(service.asked("/v1/forecast"))) == (1, 2)


@pytest.mark.parametrize(
    ("town", "messages"),
    [
        ("Leeds", "the weather in Leeds tomorrow|is it raining in leeds?|Leeds weather today"),
        ("Leeds", "¿lloverá en Leeds mañana?|Wetter Leeds morgen|vai chover em Leeds hoje?"),
        ("New York", "is it cold in New York right now?|weather in new york"),
        ("Pasadena, California", "what's the forecast for Pasadena, CA this weekend"),
        ("Казань", "в выходные в Казани тепло будет?"),
        ("杭州", "杭州周末天气咋样|明天杭州会下雨吗"),
        ("東京", "明日の東京の天気は？"),
        ("Greenwich", "will it rain in the morning?|is it cold in town today|今日上着いる？"),
        ("Greenwich", "will it rain for Sam's party tomorrow|hace frío en la calle?|明天冷不冷"),
    ],
)
def test_the_town_that_is_named_is_used_and_else_the_owners(bench, service, town, messages):
    source = weather(bench, service, place="Greenwich")
    answers = {each: bench.ask(source, words=each) for each in messages.split("|")}
    assert [each for each, text in answers.items() if f" in {town}, " not in text] == []
    assert "No town" not in str(answers)


def test_a_town_that_is_not_found_is_not_passed_off_as_found(bench, service):
    text = bench.ask(weather(bench, service), words="is it raining in Atlantis?")
    assert text.startswith('No town called "Atlantis" was found; this is for home. Now in Leeds')


def test_the_owners_town_is_not_taken_for_a_larger_one_of_its_name(bench, service):
    source = weather(bench, service, place="Portland, ME")
    assert "Maine" in bench.ask(source, words="weather in Portland?")


def test_only_the_days_in_question_are_sent(bench, service):
    def days(words):
        return re.findall(r"(\d+) Mar: ", bench.ask(weather(bench, service), words=words))

    assert days("do I need a jacket?") == ["2"]
    assert days("will it rain tomorrow?") == ["3"]
    assert days("what's the weather like this weekend?") == ["7", "8"]
    assert len(days("will it rain on my birthday?")) == 7
    far = bench.ask(weather(bench, service), words="what's the weather on 30 March?")
    assert "The forecast covers only Mon 2 Mar to Sun 15 Mar." in far
