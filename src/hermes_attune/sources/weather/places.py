"""Turning the `place` option, or a town that a message names, into coordinates."""

import re
import unicodedata
from typing import Any, TypedDict

from ...core.errors import SourceError
from ...core.host import Host
from ...services.http import Service, with_secrets
from ...settings.sources import WeatherOptions
from ...text.json_fields import number, records
from ...text.phrases import plain, quoted
from .question import Town

_CASE_ENDING = re.compile("(?<=[а-яА-Я]{3})[еиу]$")
_DEGREES = r"([+-]?\d+(?:[.,]\d+)?)\s*°?\s*"
_COORDINATES = re.compile(rf"{_DEGREES}([NS])?(?:\s*[,;]\s*|\s+){_DEGREES}([EW])?", re.I)
_AREAS = ("admin1", "admin2", "admin3", "country", "country_code")
_COUNTRY_CODES = {"uk": "gb", "usa": "us"}
# The geocoder finds a name in another script only when told its language.
_LANGUAGES = {"HIRAGANA": "ja", "KATAKANA": "ja", "HANGUL": "ko", "CJK": "zh", "CYRILLIC": "ru"}


class Place(TypedDict):
    name: str
    latitude: float
    longitude: float


def from_coordinates(written: str) -> Place | None:
    found = _COORDINATES.fullmatch(written.replace("−", "-").strip("() "))
    if not found:
        return None
    latitude, longitude = (
        float(degrees.replace(",", ".")) * (-1 if (side or "").upper() in ("S", "W") else 1)
        for degrees, side in (found.group(1, 2), found.group(3, 4))
    )
    if abs(latitude) > 90 or abs(longitude) > 180:
        raise SourceError("weather.place needs a latitude within ±90, then a longitude within ±180")
    # About a kilometre: as fine as the forecast, and less than the house.
    return Place(name="", latitude=round(latitude, 2), longitude=round(longitude, 2))


def geocoder_of(options: WeatherOptions, host: Host) -> Service:
    return Service("Open-Meteo", with_secrets(options.geocoding_url, host))


def candidates(written: str, geocoder: Service, language: str = "en") -> list[dict[str, Any]]:
    """What follows a comma narrows the name down to a region or a country."""
    name, *areas = (part.strip() for part in re.split(r"[,，、]", written) if part.strip())
    # The service reads "CA" as California, but knows neither "UK" nor two areas at once.
    found = _search(", ".join([name, *areas]), geocoder, language)
    if areas and not found:
        found = [each for each in _search(name, geocoder, language) if _lies_in(each, areas)]
    return found


def look_up(written: str, geocoder: Service) -> Place:
    if not (found := candidates(written, geocoder)):
        raise SourceError(
            f"Open-Meteo knows no place called {quoted(written)}; set weather.place to"
            ' "town, country" or to "latitude, longitude"'
        )
    return _place(found[0])


def find_town(town: Town, geocoder: Service) -> Place | None:
    """The service matches the start of a name, so a Russian one goes without its case ending."""
    name = _CASE_ENDING.sub("", town.name)
    found = candidates(name, geocoder, town.language)
    if name != town.name:
        found.sort(key=lambda each: -number(each.get("population"), 0))
    elif not town.sure:
        found = [
            each
            for each in found
            if _folded(str(each.get("name"))).rstrip("市都府") == _folded(name).rstrip("市都府")
        ]
    return _place(found[0]) if found else None


def _place(best: dict[str, Any]) -> Place:
    parts = (best.get("name"), best.get("admin1"), best.get("country_code"))
    return Place(
        name=plain(", ".join(dict.fromkeys(str(part) for part in parts if part))),
        # The service leaves out a field that is zero.
        latitude=number(best.get("latitude"), 0.0),
        longitude=number(best.get("longitude"), 0.0),
    )


def _search(name: str, geocoder: Service, language: str) -> list[dict[str, Any]]:
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in name}
    if language == "en":
        language = next((code for script, code in _LANGUAGES.items() if script in scripts), "en")
    reply = geocoder.request("/v1/search", params={"name": name, "count": 50, "language": language})
    return records(reply.mapping().get("results"))


def _lies_in(place: dict[str, Any], areas: list[str]) -> bool:
    known = {_folded(str(place.get(key, ""))) for key in _AREAS}
    return all(_COUNTRY_CODES.get(area, area) in known for area in map(_folded, areas))


def _folded(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))
