"""GitHub's REST API: unread items, review requests, and the checks on a branch."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypedDict
from urllib.parse import urlencode, urlsplit

from ...core.errors import SourceError
from ...services.git import Repository
from ...services.http import Refused, Service, is_loopback
from ...settings.sources import GITHUB_TOKEN
from ...text.json_fields import at, instant, number, records
from ...text.phrases import plain
from ..response_cache import Kept

_REMOTE = re.compile(
    r"(?:[a-z+]+://)?(?:[^/]*@)?([^/:@]+)(?::\d+(?=/[^/]+/))?[:/]+"
    r"(\w[\w.-]*/(?!\.\.?$)[\w.-]+?)(?:\.git)?/?",
    re.ASCII,
)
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
Keep = Callable[[Item], Item]
"""Cuts an item down to what is stored."""
Checks = dict[str, list[str]]
"""Workflows that have `failed`, are `retrying` after a failure, are `running` or have `passed`."""


@dataclass(frozen=True)
class Checkout:
    repository: str
    branch: str


def checkout_of(directory: str, api_url: str) -> Checkout | None:
    """None unless it is on a branch and pushes to the GitHub that `api_url` serves."""
    repository = Repository.containing(directory)
    if not repository or not (branch := repository.branch()):
        return None
    settings = repository.settings()
    preferences = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
    for remote in (*filter(None, map(settings.get, preferences)), "origin"):
        found = _REMOTE.fullmatch(settings.get(f"remote.{remote}.url", ""))
        if found and _is_served(found[1].lower(), urlsplit(api_url).hostname or ""):
            return Checkout(found[2], branch)
    return None


def _is_served(remote_host: str, api_host: str) -> bool:
    # An API on this machine is a relay for github.com. `github.com-work` is a common SSH alias.
    site = "github.com" if is_loopback(api_host) else api_host.removeprefix("api.")
    return remote_host in (site, f"ssh.{site}", f"www.{site}") or remote_host.startswith(f"{site}-")


class Listing(TypedDict):
    items: list[Item]
    complete: bool


class GitHub:
    def __init__(self, url: str, token: str, kept: Kept, clock: Callable[[], float]) -> None:
        fix = f"put a classic token with the repo scope in {GITHUB_TOKEN}"
        self._service = Service("GitHub", url, token=token, fix=fix, max_mb=8)
        self._kept, self._clock = kept, clock
        self.url, self._account = url, (url, token)

    def unread(self) -> Listing:
        return self._list("/notifications", {}, _notification)

    def review_requests(self) -> Listing:
        query = {"q": "is:pr is:open archived:false review-requested:@me", "sort": "updated"}
        return self._list("/search/issues", query, _pull_request)

    def checks(self, checkout: Checkout) -> Checks:
        path = f"/repos/{checkout.repository}/actions/runs"
        runs: list[Item] = []
        try:
            for query in ({"branch": checkout.branch, "event": event} for event in _EVENTS):
                runs += self._list(path, query, _run, pages=1)["items"]
        except Refused as error:
            if error.status != 404:
                raise
            raise Refused(f"the GitHub token cannot see {checkout.repository}", 404) from None
        # A fork's pull request from a branch of the same name is listed too.
        return _verdicts([run for run in runs if not run["foreign"]])

    def _list(self, path: str, query: Item, keep: Keep, pages: int = MAX_PAGES) -> Listing:
        link, read = f"{path}?{urlencode({**query, 'per_page': 50})}", list[Item]()

        def follow(_: object) -> None:
            while len(read) < pages and (url := read[-1]["next"] if read else link):
                read.append(self._page(url, keep))

        # GitHub asks for one request at a time, and its limits hold for the whole account.
        self._kept.get(self._account, 0, follow)
        # An item can move to the next page between two requests.
        items = {item["id"]: item for page in read for item in page["items"]}
        complete = not read[-1]["next"] and not any(page["partial"] for page in read)
        return Listing(items=list(items.values()), complete=complete)

    def _page(self, link: str, keep: Keep) -> Item:
        def load(old: Item | None) -> Item:
            old = old if old and 0 <= self._clock() - old["read_at"] < REVALIDATE_S else {}
            reply = self._service.request(link, headers=_HEADERS | old.get("validators", {}))
            interval = max(REFRESH_S, number(reply.headers.get("X-Poll-Interval"), 0.0))
            if reply.status == 304 and old:
                return old | {"interval": interval}
            body = reply.json()
            lists = (body, at(body, "items"), at(body, "workflow_runs"))
            if (items := next((each for each in lists if isinstance(each, list)), None)) is None:
                raise SourceError("GitHub's answer has an unknown shape; check its address")
            following = _NEXT.search(reply.headers.get("Link", ""))
            return {
                "items": [keep(each) for each in records(items) if each.get("unread", True)],
                "next": str(reply.url.join(following[1])) if following else "",
                "partial": bool(at(body, "incomplete_results")),
                "validators": reply.validators,
                "interval": interval,
                "read_at": old.get("read_at", self._clock()),
            }

        name = (self._account, link)
        return self._kept.get(name, (self._kept.last(name) or {}).get("interval", 0), load)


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
