"""The weather at the owner's place, from Open-Meteo."""

import contextlib
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any

from ...core.errors import SourceError
from ...services.http import Service, with_secrets
from ...services.profile import Profile
from ...settings.service_sources import WeatherOptions
from ...text.json_fields import at, number
from ...text.phrases import day, plain
from ..protocol import BuiltInSource, SourceTurn
from ..response_cache import Kept
from .places import Place, from_coordinates, look_up

CREDIT = "Weather data by Open-Meteo.com."
FORECAST_S = 900
PLACE_S = 30 * 86_400
LIKELY_PERCENT = 50
_QUERY = {
    "timezone": "auto",
    "forecast_days": 7,
    "forecast_hours": 24,
    "current": "temperature_2m,apparent_temperature,weather_code,wind_speed_10m",
    "hourly": "precipitation_probability",
    "daily": "weather_code,temperature_2m_min,temperature_2m_max,"
    "precipitation_probability_max,sunset",
}
_IMPERIAL = {"temperature_unit": "fahrenheit", "wind_speed_unit": "mph"}
_SKIES = {
    0: "clear", 1: "mainly clear", 2: "partly cloudy", 3: "overcast", 45: "fog", 48: "freezing fog",
    51: "light drizzle", 53: "drizzle", 55: "heavy drizzle", 56: "freezing drizzle",
    57: "freezing drizzle", 61: "light rain", 63: "rain", 65: "heavy rain", 66: "freezing rain",
    67: "heavy freezing rain", 71: "light snow", 73: "snow", 75: "heavy snow", 77: "snow grains",
    80: "light showers", 81: "showers", 82: "violent showers", 85: "snow showers",
    86: "heavy snow showers", 95: "thunderstorm", 96: "thunderstorm with hail",
    99: "thunderstorm with heavy hail",
}  # fmt: skip
_SEVERE = frozenset({56, 57, 65, 66, 67, 75, 82, 86, 95, 96, 99})


class Source(BuiltInSource):
    name = "weather"
    poll_interval = 1_800
    topics = frozenset({"weather"})
    ttl = 300
    remote = True

    def __init__(self, options: WeatherOptions, profile: Profile) -> None:
        self._options, self._host = options, profile.host
        self._kept = Kept(profile, self.name, options.owner)
        imperial = options.units == "imperial"
        self._degrees, self._speed = ("°F", "mph") if imperial else ("°C", "km/h")
        self._query = _QUERY | (_IMPERIAL if imperial else {})

    def poll(self) -> str | None:
        """Only weather that could change a plan."""
        where, forecast = self._forecast()
        code = number(at(forecast, "current", "weather_code"), -1)
        if code not in _SEVERE:
            return None
        return f"{_sky(code).capitalize()} {where}. {CREDIT}"

    def fetch(self, turn: SourceTurn, topics: Mapping[str, float]) -> str | None:
        where, forecast = self._forecast()
        offset = timedelta(seconds=number(forecast.get("utc_offset_seconds"), 0))
        now = (datetime.fromtimestamp(turn.now, UTC) + offset).replace(tzinfo=None)
        text = f"Now {where}: {self._current(forecast['current'])}."
        for part in (*_wet_spell(forecast, now), *self._days(forecast, now.date())):
            if len(text) + len(part) + len(CREDIT) + 2 > turn.room:
                break
            text += f" {part}"
        return f"{text} {CREDIT}"

    def _forecast(self) -> tuple[str, dict[str, Any]]:
        place = self._place()
        service = Service("Open-Meteo", with_secrets(self._options.forecast_url, self._host))
        query = {"latitude": place["latitude"], "longitude": place["longitude"], **self._query}

        def load(before: object) -> dict[str, Any]:
            reply = service.request("/v1/forecast", params=query, allow=(400,))
            forecast = reply.mapping()
            if reply.status == 400:
                raise SourceError(f"Open-Meteo refused: {plain(forecast.get('reason'), 120)}")
            if not self._current(forecast.get("current")):
                raise SourceError("Open-Meteo's answer has no current weather")
            return forecast

        where = f"in {place['name']}" if place["name"] else "at the user's place"
        return where, self._kept.get((service.url, query), FORECAST_S, load)

    def _place(self) -> Place:
        written = with_secrets(self._options.place, self._host)
        if not any(map(str.isalnum, written)):
            raise SourceError('set weather.place to a town or to "latitude, longitude"')
        geocoder = Service("Open-Meteo", with_secrets(self._options.geocoding_url, self._host))
        return from_coordinates(written) or self._kept.get(
            (geocoder.url, written), PLACE_S, lambda _: look_up(written, geocoder), life=PLACE_S
        )

    def _current(self, current: object) -> str:
        real, felt, wind = (
            number(at(current, key), None)
            for key in ("temperature_2m", "apparent_temperature", "wind_speed_10m")
        )
        parts = [_sky(at(current, "weather_code"))]
        if real is not None:
            parts.append(f"{round(real)}{self._degrees}")
            if felt is not None and abs(felt - real) >= 3:
                parts.append(f"feels like {round(felt)}{self._degrees}")
        if wind is not None:
            parts.append(f"wind {round(wind)} {self._speed}")
        return ", ".join(filter(None, parts))

    def _days(self, forecast: dict[str, Any], today: date) -> Iterator[str]:
        for when, values in _rows(forecast.get("daily")):
            low, high, wet = (
                number(values.get(key), None)
                for key in (
                    "temperature_2m_min",
                    "temperature_2m_max",
                    "precipitation_probability_max",
                )
            )
            parts = [_sky(values.get("weather_code"))]
            if low is not None and high is not None:
                parts.append(f"{round(low)} to {round(high)}{self._degrees}")
            if wet is not None:
                parts.append(f"{wet:.0f}% chance of precipitation" if wet >= 10 else "")
            if when.date() == today and (sunset := str(values.get("sunset"))[11:16]):
                parts.append(f"sunset {plain(sunset)}")
            if when.date() >= today and any(parts):
                yield f"{day(when)}: {', '.join(filter(None, parts))}."


def _wet_spell(forecast: dict[str, Any], now: datetime) -> Iterator[str]:
    for end, values in _rows(forecast.get("hourly")):
        # Each chance is for the hour before its time.
        if end > now and number(values.get("precipitation_probability"), 0) >= LIKELY_PERCENT:
            start = end - timedelta(hours=1)
            when = f"from {day(start)} {start:%H:%M}" if start > now else "within the hour"
            yield f"Precipitation is likely {when}."
            return


def _rows(table: object) -> Iterator[tuple[datetime, dict[str, Any]]]:
    """Open-Meteo gives a table as parallel lists, with the place's local times."""
    named = table if isinstance(table, dict) else {}
    columns = {name: values for name, values in named.items() if isinstance(values, list)}
    for index, written in enumerate(columns.get("time", ())):
        with contextlib.suppress(ValueError):
            when = datetime.fromisoformat(str(written)).replace(tzinfo=None)
            yield when, {name: each[index] for name, each in columns.items() if index < len(each)}


def _sky(code: object) -> str:
    return _SKIES.get(int(number(code, -1)), "")
