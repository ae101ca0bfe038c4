"""GitHub's REST API: unread items, review requests, and the checks on a branch."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypedDict

from ...core.errors import SourceError
from ...services.http import Refused, Reply, Service
from ...settings.service_sources import GITHUB_TOKEN
from ...text.json_fields import at, instant, number, records
from ...text.phrases import plain
from ..response_cache import Kept
from .checkout import Checkout

REFRESH_S = 60
MAX_PAGES = 4
REVALIDATE_S = 900
"""Marking an item as read need not move Last-Modified, so a 304 is trusted only this long."""
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_NEXT = re.compile(r'<([^>]+)>\s*;\s*rel="next"')
_FAILED = ("failure", "timed_out", "startup_failure")
_EVENTS = ("push", "pull_request")
"""Asked for by name: schedules, comments and Dependabot start runs too, and can fill a page."""
_NO_VERDICT = ("cancelled", "skipped", "stale")

Item = dict[str, Any]
Checks = dict[str, list[str]]
"""Workflows that have `failed`, are `retrying` after a failure, are `running` or have `passed`."""


@dataclass(frozen=True)
class Endpoint:
    path: str
    query: Item
    key: str
    """Where the list is in the answer; empty if the answer is the list."""
    keep: Callable[[Item], Item]
    """Cuts an item down to what is stored."""
    most_pages: int = MAX_PAGES


class Listing(TypedDict):
    items: list[Item]
    complete: bool
    pages: list[dict[str, Any]]
    """Each with its items and validators, for the next conditional request."""
    interval: float
    read_at: float


class GitHub:
    def __init__(self, url: str, token: str, kept: Kept, clock: Callable[[], float]) -> None:
        fix = f"put a classic token with the repo scope in {GITHUB_TOKEN}"
        self._service = Service("GitHub", url, token=token, fix=fix, max_mb=8)
        self._kept, self._clock = kept, clock
        self.url = url

    def unread(self) -> Listing:
        return self._list(Endpoint("/notifications", {}, "", _notification))

    def review_requests(self) -> Listing:
        query = {"q": "is:pr is:open archived:false review-requested:@me", "sort": "updated"}
        return self._list(Endpoint("/search/issues", query, "items", _pull_request))

    def checks(self, checkout: Checkout) -> Checks:
        path = f"/repos/{checkout.repository}/actions/runs"
        runs: list[Item] = []
        try:
            for query in ({"branch": checkout.branch, "event": event} for event in _EVENTS):
                runs += self._list(Endpoint(path, query, "workflow_runs", _run, 1))["items"]
        except Refused as error:
            if error.status != 404:
                raise
            raise Refused(f"the GitHub token cannot see {checkout.repository}", 404) from None
        # A fork's pull request from a branch of the same name is listed too.
        return _verdicts([run for run in runs if not run["foreign"]])

    def _list(self, endpoint: Endpoint) -> Listing:
        account = (self._service.url, self._service.token)
        name = (account, endpoint.path, endpoint.query)
        found: list[Listing] = []

        def read(_: object) -> None:
            interval = (self._kept.last(name) or {}).get("interval", REFRESH_S)
            found.append(self._kept.get(name, interval, partial(self._pages, endpoint)))

        # GitHub asks for one request at a time, and its limits hold for the whole account.
        self._kept.get(account, 0, read)
        return found[0]

    def _pages(self, endpoint: Endpoint, old: Listing | None) -> Listing:
        now, path = self._clock(), endpoint.path
        if old and not 0 <= now - old["read_at"] < REVALIDATE_S:
            old = None
        known, interval = old["pages"] if old else [], float(REFRESH_S)
        pages: list[dict[str, Any]] = []
        while path and len(pages) < endpoint.most_pages:
            before = known[len(pages)] if len(pages) < len(known) else {}
            headers = _HEADERS | before.get("validators", {})
            query = None if pages else {**endpoint.query, "per_page": 50}  # a link carries its own
            reply = self._service.request(path, params=query, headers=headers)
            pages.append(before if reply.status == 304 and before else _page(reply, endpoint))
            interval = max(interval, number(reply.headers.get("X-Poll-Interval"), 0.0))
            path = pages[-1]["next"]
        # An item can move to the next page between two requests.
        items = {item["id"]: item for page in pages for item in page["items"]}
        return Listing(
            items=list(items.values()),
            complete=not path and not any(page["partial"] for page in pages),
            pages=pages,
            interval=interval,
            read_at=old["read_at"] if old else now,
        )


def _page(reply: Reply, endpoint: Endpoint) -> dict[str, Any]:
    body = reply.json()
    if not isinstance(items := at(body, endpoint.key) if endpoint.key else body, list):
        raise SourceError(
            "GitHub gave an answer of an unknown shape; check notifications.github_url"
        )
    following = _NEXT.search(reply.headers.get("Link", ""))
    return {
        "items": [endpoint.keep(each) for each in records(items) if each.get("unread", True)],
        "next": str(reply.url.join(following[1])) if following else "",
        "partial": bool(at(body, "incomplete_results")),
        "validators": reply.validators,
    }


def _notification(item: Item) -> Item:
    title = plain(at(item, "subject", "title"))
    return {
        "id": str(item.get("id", title)),
        "title": title,
        "repository": plain(at(item, "repository", "full_name")),
        "reason": plain(item.get("reason"), 24).replace("_", " "),
    }


def _pull_request(item: Item) -> Item:
    repository = "/".join(str(item.get("html_url")).split("/")[-4:-2])
    return {
        "id": plain(f"{repository}#{item.get('number')}", 100),
        "title": plain(item.get("title")),
        "updated": instant(item.get("updated_at")),
    }


def _run(item: Item) -> Item:
    home, origin = (at(item, key, "full_name") for key in ("repository", "head_repository"))
    return {key: str(item.get(key)) for key in ("id", "head_sha", "status", "conclusion")} | {
        "name": plain(item.get("name"), 40) or "unnamed",
        "workflow": f"{item.get('workflow_id', item.get('name'))} {item.get('event')}",
        "created": instant(item.get("created_at")) or 0,
        "foreign": bool(home and origin and home != origin),
    }


def _verdicts(runs: list[Item]) -> Checks:
    """Of the workflows that ran on the latest commit. One that ran twice is as bad as its worse."""
    runs = [run for run in runs if run["conclusion"] not in _NO_VERDICT]
    runs.sort(key=lambda run: -run["created"])
    found: dict[str, set[str]] = {}
    for workflow in dict.fromkeys(run["workflow"] for run in runs):
        own = [run for run in runs if run["workflow"] == workflow]
        ended = next((run["conclusion"] for run in own if run["status"] == "completed"), "")
        if own[0]["status"] != "completed":
            state = "retrying" if ended in _FAILED else "running"
        else:
            state = "failed" if ended in _FAILED else "passed" if ended == "success" else ""
        if state and own[0]["head_sha"] == runs[0]["head_sha"]:
            found.setdefault(own[0]["name"], set()).add(state)
    checks: Checks = {state: [] for state in ("failed", "retrying", "running", "passed")}
    for name, states in found.items():
        next(names for state, names in checks.items() if state in states).append(name)
    return checks
