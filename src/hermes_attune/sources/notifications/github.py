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
_NO_VERDICT = ("cancelled", "skipped", "stale")

Item = dict[str, Any]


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


class Checks(TypedDict):
    failed: list[str]
    retrying: list[str]
    """Running now, after a failure."""
    running: list[str]
    passed: list[str]


class GitHub:
    def __init__(self, url: str, token: str, kept: Kept, clock: Callable[[], float]) -> None:
        fix = f"put a classic token with the repo scope in {GITHUB_TOKEN}"
        self._service = Service("GitHub", url, token=token, fix=fix, max_mb=8)
        self._kept, self._clock = kept, clock
        self.url = url

    def unread(self) -> Listing:
        return self._list(Endpoint("/notifications", {"per_page": 50}, "", _notification))

    def review_requests(self) -> Listing:
        query = {"q": "is:pr is:open review-requested:@me", "sort": "updated", "per_page": 50}
        return self._list(Endpoint("/search/issues", query, "items", _pull_request))

    def checks(self, checkout: Checkout) -> Checks:
        path = f"/repos/{checkout.repository}/actions/runs"
        query = {"branch": checkout.branch, "per_page": 50}
        try:
            runs = self._list(Endpoint(path, query, "workflow_runs", _run, most_pages=1))["items"]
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
            query = None if pages else endpoint.query  # a link carries its own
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
    run = {key: str(item.get(key)) for key in ("head_sha", "status", "conclusion")} | {
        "name": plain(item.get("name"), 40) or "unnamed",
        "workflow": str(item.get("workflow_id", item.get("name"))),
    }
    return {
        **run,
        "id": str(item.get("id", run)),
        "foreign": bool(home and origin and home != origin),
    }


def _verdicts(runs: list[Item]) -> Checks:
    """Of the workflows that ran on the latest commit. GitHub lists the newest run first."""
    checks = Checks(failed=[], retrying=[], running=[], passed=[])
    runs = [run for run in runs if run["conclusion"] not in _NO_VERDICT]
    for workflow in dict.fromkeys(run["workflow"] for run in runs):
        latest, *earlier = (run for run in runs if run["workflow"] == workflow)
        if latest["head_sha"] != runs[0]["head_sha"]:
            continue
        if latest["status"] != "completed":
            ended = [run["conclusion"] for run in earlier if run["status"] == "completed"]
            checks["retrying" if ended and ended[0] in _FAILED else "running"].append(
                latest["name"]
            )
        elif latest["conclusion"] in _FAILED:
            checks["failed"].append(latest["name"])
        elif latest["conclusion"] == "success":
            checks["passed"].append(latest["name"])
    return checks
