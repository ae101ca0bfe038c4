"""Open-Meteo's forecast and geocoding APIs, on one port."""

import time
from datetime import UTC, datetime, timedelta

from .server import Response, Server

_KEYS = ("name", "latitude", "longitude", "country_code", "country", "admin1")
_PLACES = [
    ("Leeds", 53.8, -1.55, "GB", "United Kingdom", "England"),
    ("Portland", 45.52, -122.68, "US", "United States", "Oregon"),
    ("Portland", 43.66, -70.26, "US", "United States", "Maine"),
    ("Córdoba", -31.41, -64.18, "AR", "Argentina", "Córdoba"),
    ("Córdoba", 37.89, -4.77, "ES", "Spain", "Andalucía"),
    ("Greenwich", 51.48, 0, "GB", "United Kingdom", "England"),
    ("東京", 35.69, 139.69, "JP", "日本", "東京都"),
    ("Pasadena", 34.15, -118.14, "US", "United States", "California"),
    ("Pasadena", 49.02, -57.6, "CA", "Canada", "Newfoundland and Labrador"),
    ("New York", 40.71, -74.01, "US", "United States", "New York"),
    ("Казань", 55.79, 49.12, "RU", "Россия", "Татарстан"),
    ("杭州", 30.29, 120.16, "CN", "中国", "浙江"),
]
_ABBREVIATIONS = {"ME": "Maine", "OR": "Oregon", "CA": "California"}


class OpenMeteo(Server):
    def __init__(self, clock=time.time):
        super().__init__()
        self.clock, self.offset_s, self.code, self.rain_in_hours = clock, 0, 3, None

    @property
    def options(self):
        return {"place": "Leeds", "forecast_url": self.url, "geocoding_url": self.url}

    def answer(self, request):
        if request.path == "/v1/search":
            return self._search(request.query)
        if request.path != "/v1/forecast":
            return Response({"error": True, "reason": "Not Found"}, 404)
        try:
            return Response(self._forecast(request.query))
        except KeyError as name:
            return Response({"error": True, "reason": f"Invalid String value {name}"}, 400)

    def _search(self, query):
        name, _, area = query["name"].partition(", ")
        found = [
            {key: value for key, value in zip(_KEYS, place, strict=True) if value}
            for place in _PLACES
            if place[0].lower().startswith(name.lower())
            and (not area or _ABBREVIATIONS.get(area, area) in place[3:])
            and (name < "\u3000" or query.get("language") in ("ja", "zh"))
        ]
        return Response({"generationtime_ms": 0.4} | ({"results": found} if found else {}))

    def _forecast(self, query):
        """Only the variables that were asked for."""
        now = datetime.fromtimestamp(self.clock() + self.offset_s, UTC)
        hours = [now + timedelta(hours=n) for n in range(int(query["forecast_hours"]))]
        days = [now.date() + timedelta(n) for n in range(int(query["forecast_days"]))]

        def degrees(celsius):
            return celsius * 1.8 + 32 if query.get("temperature_unit") == "fahrenheit" else celsius

        tables = {
            "current": {
                "time": f"{now:%Y-%m-%dT%H:00}",
                "temperature_2m": degrees(10.2),
                "apparent_temperature": degrees(6.0),
                "weather_code": self.code,
                "wind_speed_10m": 10.0 if query.get("wind_speed_unit") == "mph" else 16.1,
            },
            "hourly": {
                "time": [f"{hour:%Y-%m-%dT%H:00}" for hour in hours],
                "precipitation_probability": [
                    80 * (n == self.rain_in_hours) for n in range(len(hours))
                ],
            },
            "daily": {
                "time": list(map(str, days)),
                "weather_code": [61] + [0] * (len(days) - 1),
                "temperature_2m_min": [degrees(-0.3)] * len(days),
                "temperature_2m_max": [degrees(12.0)] * len(days),
                "precipitation_probability_max": [80] + [None] * (len(days) - 1),
                "sunset": [f"{day}T17:55" for day in days],
            },
        }
        return {"utc_offset_seconds": self.offset_s} | {
            name: {key: table[key] for key in ("time", *query[name].split(","))}
            for name, table in tables.items()
        }
