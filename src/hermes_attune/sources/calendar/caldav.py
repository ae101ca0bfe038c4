"""Finding a person's calendars on a CalDAV server (RFC 4791, RFC 6764) and querying them."""

from collections.abc import Collection
from functools import partial
from typing import TypedDict
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

import httpx

from ...core.errors import SourceError
from ...services.http import Refused, Service, same_site
from ...services.threads import spawn
from ...settings.sources import CALDAV_PASSWORD
from ...text.phrases import quoted
from .entries import Listing, Window, joined
from .extra import MissingExtra
from .feeds import MAX_MB, parse

MAX_CALENDARS = 20
_NAMES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
_DECLARED = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _NAMES.items())
_DISCOVERY = (
    f"<d:propfind {_DECLARED}><d:prop><d:resourcetype/><d:displayname/>"
    "<d:current-user-principal/><c:calendar-home-set/><c:calendar-user-address-set/>"
    "<c:supported-calendar-component-set/></d:prop></d:propfind>"
)
_QUERY = (
    f"<c:calendar-query {_DECLARED}><d:prop><c:calendar-data/></d:prop><c:filter>"
    '<c:comp-filter name="VCALENDAR"><c:comp-filter name="{kind}">'
    '<c:time-range start="{window.first:%Y%m%d}T000000Z" end="{window.last:%Y%m%d}T000000Z"/>'
    "</c:comp-filter></c:comp-filter></c:filter></c:calendar-query>"
)
_MULTIGET = (
    f"<c:calendar-multiget {_DECLARED}><d:prop><d:getetag/><c:calendar-data/></d:prop>"
    "{}</c:calendar-multiget>"
)
_KINDS = ("VEVENT", "VTODO")


class Calendar(TypedDict):
    url: str
    name: str
    kinds: list[str]


class Account(TypedDict):
    calendars: list[Calendar]
    emails: list[str]


class Server:
    def __init__(self, url: str, user: str, password: str) -> None:
        if user and not password:
            raise SourceError(f"CalDAV has no password; add {CALDAV_PASSWORD} to Hermes' .env")
        if "@" in url.partition("://")[2].partition("/")[0]:
            raise SourceError(
                "take the login out of calendar.caldav_url;"
                f" it belongs in calendar.caldav_user and {CALDAV_PASSWORD}"
            )
        self._user = user
        self._service = Service(
            "the CalDAV server",
            url,
            login=(user, password) if user else None,
            fix=f"check calendar.caldav_user and {CALDAV_PASSWORD}",
            max_mb=MAX_MB,
            trusts=_same_provider,
        )

    def discover(self) -> Account:
        """The address may be that of the server, of a person on it, or of one calendar."""
        try:
            url, start = self._properties(self._service.url)
        except Refused as error:
            if error.status == 401:
                raise
            url, start = httpx.URL(self._service.url), Element("none")
        if not (_is_calendar(start) or _links(start, "d:current-user-principal")):
            url, start = self._properties(str(url.join("/.well-known/caldav")))
        found = [(url, start)] if _is_calendar(start) else []
        for principal in _links(start, "d:current-user-principal")[:1]:
            url, start = self._properties(str(url.join(principal)))
        for home in [] if found else _links(start, "c:calendar-home-set"):
            base, members = self._ask("PROPFIND", str(url.join(home)), _DISCOVERY, depth=1)
            found += [(base.join(_href(each)), each) for each in members if _is_calendar(each)]
        if not 0 < len(found) <= MAX_CALENDARS:
            raise SourceError(
                f"the CalDAV account has {len(found)} calendars, and from 1 to {MAX_CALENDARS}"
                " can be read; set calendar.caldav_url to one calendar's address"
            )
        addresses = [self._user, *_links(start, "c:calendar-user-address-set")]
        return Account(
            calendars=[_calendar(*each) for each in found],
            emails=[each.lower().removeprefix("mailto:") for each in addresses if each],
        )

    def read(self, account: Account, window: Window, emails: Collection[str]) -> Listing:
        own = [*emails, *account["emails"]]
        queries = [
            (calendar, spawn(partial(self._query, calendar, kind, window, own), "caldav"))
            for calendar in account["calendars"]
            for kind in calendar["kinds"]
        ]
        listings = []
        for calendar, query in queries:
            try:
                listings.append(query.result())
            except SourceError as error:
                # One calendar's failure must not hide the others. A rate limit is the account's.
                if error.retry_after or all(each.exception() for _, each in queries):
                    raise
                problem = f"{calendar['name']} cannot be read ({str(error).partition(';')[0]})"
                listings.append(Listing(rows=[], problems=[problem]))
        return joined(listings)

    def _query(self, calendar: Calendar, kind: str, window: Window, own: list[str]) -> Listing:
        body = _QUERY.format(kind=kind, window=window.with_overdue if kind == "VTODO" else window)
        base, objects = self._ask("REPORT", calendar["url"], body, depth=1)
        # iCloud lists the calendar itself. Feishu and LINE Works list entries without their data.
        itself = base.path.rstrip("/")
        objects = [each for each in objects if base.join(_href(each)).path.rstrip("/") != itself]
        if bare := [_href(each) for each in objects if not _data(each)]:
            body = _MULTIGET.format("".join(f"<d:href>{escape(each)}</d:href>" for each in bare))
            fetched = self._ask("REPORT", calendar["url"], body, depth=1)[1]
            # A status of the entry itself says that it has been deleted.
            fetched = [
                each for each in fetched if "404" not in each.findtext("d:status", "", _NAMES)
            ]
            objects = [*filter(_data, objects), *fetched]
        return joined(_listing(each, calendar["name"], window, own) for each in objects)

    def _properties(self, url: str) -> tuple[httpx.URL, Element]:
        base, responses = self._ask("PROPFIND", url, _DISCOVERY, depth=0)
        return base, responses[0] if responses else Element("none")

    def _ask(
        self, method: str, url: str, body: str, *, depth: int
    ) -> tuple[httpx.URL, list[Element]]:
        headers = {"Depth": str(depth), "Content-Type": "application/xml; charset=utf-8"}
        reply = self._service.request(url, method=method, headers=headers, body=body)
        try:
            # No CalDAV answer declares entities, and they can expand without bound.
            if reply.status == 207 and b"<!ENTITY" not in reply.body:
                return reply.url, ElementTree.fromstring(reply.body).findall("d:response", _NAMES)
        except ElementTree.ParseError:
            pass
        raise Refused(
            "the server did not answer in CalDAV; check calendar.caldav_url", reply.status
        )


def _same_provider(home: httpx.URL, other: httpx.URL) -> bool:
    """Providers keep calendars on a subdomain; iCloud gives each person a host of their own."""
    domain = "icloud.com" if home.host.endswith(".icloud.com") else home.host
    return same_site(home, other) or (other.scheme == "https" and other.host.endswith(f".{domain}"))


def _listing(response: Element, name: str, window: Window, own: list[str]) -> Listing:
    try:
        return parse(_data(response), name, own)(window)
    except MissingExtra:
        raise
    except SourceError:
        return Listing(rows=[], problems=[f"an entry in {name} cannot be read"])


def _href(response: Element) -> str:
    return response.findtext("d:href", "", _NAMES).strip()


def _data(response: Element) -> str:
    return response.findtext(".//c:calendar-data", "", _NAMES).strip()


def _is_calendar(response: Element) -> bool:
    return response.find(".//d:resourcetype/c:calendar", _NAMES) is not None


def _links(response: Element, name: str) -> list[str]:
    return [
        each.text.strip() for each in response.findall(f".//{name}/d:href", _NAMES) if each.text
    ]


def _calendar(url: httpx.URL, response: Element) -> Calendar:
    offered = response.findall(".//c:supported-calendar-component-set/c:comp", _NAMES)
    names = {each.get("name") for each in offered} or set(_KINDS)
    return Calendar(
        url=str(url),
        name="the calendar " + quoted(response.findtext(".//d:displayname", "", _NAMES), 30),
        kinds=[kind for kind in _KINDS if kind in names],
    )
