"""The weather at the owner's place or in a town that is named, from Open-Meteo."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta, timezone, tzinfo
from typing import Any, NamedTuple

from ...core.errors import SourceError
from ...services.http import Service, with_secrets
from ...services.profile import Profile
from ...settings.sources import WeatherOptions
from ...text.json_fields import at, number
from ...text.keywords import fold
from ...text.phrases import day, plain, quoted
from ...text.word_lists import WordLists
from ..days import Span, includes, to_the_hour
from ..mentions import is_sure, thread
from ..protocol import BuiltInSource, SourceTurn
from ..response_cache import Kept
from .places import Place, find_town, from_coordinates, geocoder_of, look_up
from .question import Question, Town, read

CREDIT = "Weather data by Open-Meteo.com."
FORECAST_S = 900
PLACE_S = 30 * 86_400
LIKELY_PERCENT = 50
EVENING_HOUR = 17
"""From then on, a question that names no day gets tomorrow too."""
_DAILY = ("temperature_2m_min", "temperature_2m_max", "precipitation_probability_max")
_QUERY = {
    "timezone": "auto",
    "forecast_days": 14,
    "forecast_hours": 48,
    "current": "temperature_2m,apparent_temperature,weather_code,wind_speed_10m",
    "hourly": "precipitation_probability",
    "daily": ",".join(("weather_code", *_DAILY, "sunset")),
}
_IMPERIAL = {"temperature_unit": "fahrenheit", "wind_speed_unit": "mph"}
_SKIES = WordLists(__file__, "skies.txt")
_SEVERE = frozenset({56, 57, 65, 66, 67, 75, 82, 86, 95, 96, 99})


class Day(NamedTuple):
    date: date
    code: int
    """WMO's, or -1."""
    low: float | None
    high: float | None
    wet: float | None
    """The chance of precipitation, in percent."""
    sunset: datetime | None


class Source(BuiltInSource):
    name = "weather"
    poll_interval = 1_800
    topics = frozenset({"weather"})
    ttl = 300
    remote = True

    def __init__(self, options: WeatherOptions, profile: Profile) -> None:
        self._options, self._profile, self.private = options, profile, options.private
        self._kept = Kept(profile, self.name, options.owner)
        imperial = options.units == "imperial"
        self.degrees, self._speed = ("°F", "mph") if imperial else ("°C", "km/h")
        self._query = _QUERY | (_IMPERIAL if imperial else {})

    def asked(self, turn: SourceTurn, topics: Mapping[str, float]) -> Mapping[str, float]:
        return {} if _question(turn, is_sure(topics, "weather")) is None else {"weather": 1.0}

    def variant(self, turn: SourceTurn, topics: Mapping[str, float]) -> str:
        return repr(_question(turn))

    def covered(self, topics: Mapping[str, float], answer: str, polled: str) -> float:
        """Only if it tells how it is now, in the same place."""
        now, found, _ = answer.partition(": ")
        return bool(found and polled.endswith(f"{now.rpartition('Now')[2]}. {CREDIT}"))

    def poll(self) -> str | None:
        """Only weather that could change a plan."""
        place = self._home()
        code = at(self._forecast(place, self._kept), "current", "weather_code")
        severe = number(code, -1) in _SEVERE
        return f"{_sky(code).capitalize()} {_where(place)}. {CREDIT}" if severe else None

    def fetch(self, turn: SourceTurn, topics: Mapping[str, float]) -> str | None:
        asked = _question(turn) or Question()
        # A town that someone names is theirs, for `forget` to erase.
        theirs = Kept(self._profile, self.name, turn.speaker.person)
        named = self._named(asked.town, theirs) if asked.town else None
        place = named or self._home()
        forecast = self._forecast(place, theirs if named else self._kept)
        now = datetime.fromtimestamp(turn.now, _zone(forecast))
        today, days = now.date(), list(_days(forecast))
        ahead = 6 if asked.whole_week else int(now.hour >= EVENING_HOUR)
        spans = asked.days or (Span(today, today + timedelta(ahead)),)
        text = f"Forecast {_where(place)}."
        if includes(spans, today):
            text = f"Now {_where(place)}: {self._current(forecast['current'])}."
        if asked.town and asked.town.sure and not named:
            text = f"No town called {quoted(asked.town.name)} was found; this is for home. {text}"
        parts = [*_wet_spell(forecast, now, spans, turn.zone)]
        parts += [
            self._day(each, turn.zone, sunset=each.date == spans[0].first)
            for each in days
            if includes(spans, each.date)
        ]
        if days and not (days[0].date <= spans[0].first and spans[-1].last <= days[-1].date):
            parts.append(f"The forecast covers only {day(days[0].date)} to {day(days[-1].date)}.")
        for part in filter(None, parts):
            if len(text) + len(part) + len(CREDIT) + 2 > turn.room:
                break
            text += f" {part}"
        return f"{text} {CREDIT}"

    def days(self) -> tuple[str, list[Day]]:
        """The name of the owner's place, if it has one, and its forecast from today on."""
        place = self._home()
        return place["name"], list(_days(self._forecast(place, self._kept)))

    def _forecast(self, place: Place, kept: Kept) -> dict[str, Any]:
        service = Service(
            "Open-Meteo", with_secrets(self._options.forecast_url, self._profile.host)
        )
        query = {"latitude": place["latitude"], "longitude": place["longitude"], **self._query}

        def load(before: object) -> dict[str, Any]:
            reply = service.request("/v1/forecast", params=query, allow=(400,))
            forecast = reply.mapping()
            if reply.status == 400:
                raise SourceError(f"Open-Meteo refused: {plain(forecast.get('reason'), 120)}")
            if not self._current(forecast.get("current")):
                raise SourceError("Open-Meteo's answer has no current weather")
            return forecast

        return kept.get((service.url, query), FORECAST_S, load)

    def _home(self) -> Place:
        written = with_secrets(self._options.place, self._profile.host)
        if not any(map(str.isalnum, written)):
            raise SourceError('set weather.place to a town or to "latitude, longitude"')
        geocoder = geocoder_of(self._options, self._profile.host)
        # Not the name under which "Pasadena, CA" was once kept as a town in Canada.
        name = (geocoder.url, written, "whole")
        return from_coordinates(written) or self._kept.get(
            name, PLACE_S, lambda _: look_up(written, geocoder), life=PLACE_S
        )

    def _named(self, town: Town, kept: Kept) -> Place | None:
        if fold(town.name) == fold(self._options.place.partition(",")[0].strip()):
            return self._home()  # theirs, and not a larger town of that name
        geocoder = geocoder_of(self._options, self._profile.host)
        return kept.get((geocoder.url, town), PLACE_S, lambda _: find_town(town, geocoder))

    def _current(self, current: object) -> str:
        real, felt, wind = (
            number(at(current, key), None)
            for key in ("temperature_2m", "apparent_temperature", "wind_speed_10m")
        )
        parts = [_sky(at(current, "weather_code"))]
        if real is not None:
            parts.append(f"{round(real)}{self.degrees}")
            if felt is not None and abs(felt - real) >= 3:
                parts.append(f"feels like {round(felt)}{self.degrees}")
        if wind is not None:
            parts.append(f"wind {round(wind)} {self._speed}")
        return ", ".join(filter(None, parts))

    def _day(self, one: Day, zone: tzinfo, *, sunset: bool) -> str:
        parts = [_sky(one.code)]
        if one.low is not None and one.high is not None:
            parts.append(f"{round(one.low)} to {round(one.high)}{self.degrees}")
        if one.wet and one.wet >= 10:
            parts.append(f"{one.wet:.0f}% chance of precipitation")
        if sunset and one.sunset:
            parts.append(f"sunset {one.sunset.astimezone(zone):%H:%M %Z}")
        return f"{day(one.date)}: {', '.join(filter(None, parts))}." if any(parts) else ""


def _question(turn: SourceTurn, fired: bool = True) -> Question | None:
    return read(thread(turn.words, turn.transcript), to_the_hour(turn.now, turn.zone), fired)


def _where(place: Place) -> str:
    return f"in {place['name']}" if place["name"] else "at the user's place"


def _zone(forecast: dict[str, Any]) -> tzinfo:
    return timezone(timedelta(seconds=number(forecast.get("utc_offset_seconds"), 0)))


def _days(forecast: dict[str, Any]) -> Iterator[Day]:
    for when, row in _rows(forecast, "daily"):
        low, high, wet = (number(row.get(key), None) for key in _DAILY)
        code, sunset = int(number(row.get("weather_code"), -1)), _time(row.get("sunset"), forecast)
        yield Day(when.date(), code, low, high, wet, sunset)


def _wet_spell(
    forecast: dict[str, Any], now: datetime, spans: Sequence[Span], zone: tzinfo
) -> Iterator[str]:
    for end, row in _rows(forecast, "hourly"):
        start = end - timedelta(hours=1)  # each chance is for the hour before its time
        likely = number(row.get("precipitation_probability"), 0) >= LIKELY_PERCENT
        if likely and end > now and includes(spans, start.date()):
            start = start.astimezone(zone)
            when = f"from {day(start)} {start:%H:%M %Z}" if start > now else "within the hour"
            yield f"Precipitation is likely {when}."
            return


def _rows(forecast: dict[str, Any], name: str) -> Iterator[tuple[datetime, dict[str, Any]]]:
    """Open-Meteo gives a table as parallel lists, with the place's local times."""
    table = forecast[name] if isinstance(forecast.get(name), dict) else {}
    columns = {key: values for key, values in table.items() if isinstance(values, list)}
    for index, written in enumerate(columns.get("time", ())):
        if when := _time(written, forecast):
            yield when, {key: each[index] for key, each in columns.items() if index < len(each)}


def _time(written: object, forecast: dict[str, Any]) -> datetime | None:
    try:
        return datetime.fromisoformat(str(written)).replace(tzinfo=_zone(forecast))
    except ValueError:
        return None


def _sky(code: object) -> str:
    return "".join(_SKIES.lines.get(f"code {number(code, -1):.0f}", ()))
