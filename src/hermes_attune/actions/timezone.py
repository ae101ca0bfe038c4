"""`/attune timezone`: the zone that a zone's name, an offset, a town or a country stands for."""

import difflib
import re
import unicodedata
import zoneinfo
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.resources import files
from pathlib import Path

from ..core.errors import SourceError
from ..core.speaker import Speaker
from ..services.profile import Profile
from ..services.zones import save_zone, zone_for, zone_name, zone_named
from ..text.json_fields import number
from ..text.safe import quote_safe

_RESET = ("default", "reset", "auto")
MAX_CHARS = 80
MAX_CHOICES = 8
DWARFS = 10
"""A town with this many times the people of a namesake is the one that is meant."""
_PLACE = re.compile(r"[^\W\d_](?:[^\W\d_]|[ .,'’，、-])+")
_EXAMPLES = "use one such as Europe/London, Asia/Shanghai or UTC+5:30"


def timezone(profile: Profile, speaker: Speaker, written: str) -> str:
    here = "" if speaker.direct else " in this chat"
    if not written:
        zone = describe_zone(profile, speaker)
        return f"Your time zone{here} is {zone}. To change it: /attune timezone Lisbon"
    try:
        return f"Your time zone{here} is now {set_zone(profile, speaker, written)}."
    except ValueError as error:
        return f'"{quote_safe(written, 40)}": {error}'


def set_zone(profile: Profile, speaker: Speaker, written: str) -> str:
    """Save a person's zone and return its proper name. Raises ValueError or StoreError."""
    resets = written.strip().lower() in _RESET
    save_zone(profile, speaker, "" if resets else find_zone(profile, written))
    return describe_zone(profile, speaker)


def describe_zone(profile: Profile, speaker: Speaker) -> str:
    return zone_name(zone_for(profile, speaker)) or "this machine's"


def find_zone(profile: Profile, written: str) -> str:
    """Its proper name. Raises ValueError, whose message is the fix or the question.

    Only a town that this machine does not know is sent to the geocoder.
    """
    written = written[:MAX_CHARS].replace("−", "-").strip(" \"'")
    if re.search(r"\d", written) and "/" not in written and (offset := zone_named(written)):
        return str(offset)
    known = _known()
    town, _, area = written.partition(",")
    zones = known.get(_key(written)) or [
        zone for zone in known.get(_key(town), ()) if zone in _zones_around(_key(area))
    ]
    if not zones and not area and (close := difflib.get_close_matches(_key(town), known, 1, 0.8)):
        raise ValueError(
            f"no such zone; did you mean {known[close[0]][0]}? For a town, add its country"
            " after a comma."
        )
    if not zones and _PLACE.fullmatch(written):
        zones = _geocoded(profile, written)
    if not (choices := _distinct(zones)):
        raise ValueError(f"no such zone; {_EXAMPLES}")
    if len(choices) > 1:
        more = ", or a town near you" if len(choices) > MAX_CHOICES else ""
        raise ValueError(f"which one do you mean? Give {' or '.join(choices[:MAX_CHOICES])}{more}")
    return choices[0]


def _geocoded(profile: Profile, written: str) -> list[str]:
    from ..sources.weather.places import candidates, geocoder_of

    try:
        geocoder = geocoder_of(profile.settings().context_sources.weather, profile.host)
        found = candidates(written, geocoder)
    except SourceError:
        raise ValueError(f"the town could not be looked up just now; {_EXAMPLES}") from None
    # The service also returns names that are merely alike.
    name = _key(written.partition(",")[0])
    found = [each for each in found if _key(str(each.get("name"))) == name] or found
    if found and str(found[0].get("feature_code")).startswith("PCL"):  # a country
        code = found[0].get("country_code")
        country = next((row[1] for row in _table("iso3166.tab") if row[0] == code), "")
        return _known().get(_key(country), [])
    largest = max((number(each.get("population"), 0) for each in found), default=0)
    rivals = [each for each in found if number(each.get("population"), 0) * DWARFS >= largest]
    return [str(each.get("timezone")) for each in rivals]


def _distinct(zones: Iterable[str]) -> list[str]:
    """The first of each set of zones whose clocks agree through the coming year."""
    months = [datetime.now(UTC) + timedelta(30 * ahead) for ahead in range(12)]
    clocks: dict[object, str] = {}
    for name in zones:
        if zone := zone_named(name):
            clocks.setdefault(tuple(each.astimezone(zone).utcoffset() for each in months), name)
    return list(clocks.values())


@cache
def _known() -> dict[str, list[str]]:
    """Zones by the name of a place. Each table overrides those before it."""
    zones = sorted(zoneinfo.available_timezones() - {"localtime", "Factory"}, reverse=True)
    towns = defaultdict(list)
    for line in Path(__file__).with_name("towns.txt").read_text(encoding="utf-8").splitlines():
        zone, _, names = line.partition(": ")
        for name in [] if line.startswith("#") else names.split(", "):
            towns[_key(name)].append(zone)
    cities = {_key(zone.rpartition("/")[2]): [zone] for zone in zones}
    return cities | {_key(zone): [zone] for zone in zones} | _countries() | towns


@cache
def _countries() -> dict[str, list[str]]:
    by_code = defaultdict(list)
    for code, _, zone, *_ in _table("zone.tab"):
        by_code[code].append(zone)
    return {_key(name): by_code[code] for code, name in _table("iso3166.tab") if by_code[code]}


def _zones_around(area: str) -> list[str]:
    return [*_countries().get(area, ()), *_known().get(area, ())]


def _table(name: str) -> Iterator[list[str]]:
    """Rows of a table of the tz database, from where `zoneinfo` reads the zones themselves."""
    folders = [*map(Path, zoneinfo.TZPATH)] or [Path(str(files("tzdata.zoneinfo")))]
    for path in [each / name for each in folders if (each / name).is_file()][:1]:
        lines = path.read_text(encoding="utf-8").splitlines()
        yield from (line.split("\t") for line in lines if not line.startswith("#"))


def _key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(re.findall(r"[^\W_]|[+-](?=\d)", letters))
