"""What is waiting, in words. Unasked, nothing is said about what is empty or fine."""

from ...text.phrases import count, plain, quoted, some
from .github import Checkout, Checks, Listing
from .mail import Unread


def unread(listing: Listing, *, asked: bool) -> str | None:
    items = listing["items"]
    if not items:
        return "no unread GitHub notifications" if asked else None
    named = [
        f"{quoted(each['title'])} ({each['repository']}, {each['reason']})" for each in items[:3]
    ]
    total = _total(listing, "unread GitHub notification")
    return f"{total}: {some(named, 3, len(items))}" if asked else total


def review_requests(listing: Listing, *, asked: bool) -> str | None:
    items = listing["items"]
    if not items:
        return "no review requests" if asked and listing["complete"] else None
    named = [f"{each['id']} {quoted(each['title'])}" if asked else each["id"] for each in items[:4]]
    return f"{_total(listing, 'review request')}: {some(named, 4 if asked else 2, len(items))}"


def checks(checkout: Checkout, found: Checks, *, asked: bool) -> str | None:
    where = f"{plain(checkout.branch)} in {plain(checkout.repository)}"
    if not asked:
        return f"CI is failing on {where}: {some(found['failed'], 3)}" if found["failed"] else None
    states = {
        "failed": found["failed"],
        "running after a failure": found["retrying"],
        "running": found["running"],
        "passed": found["passed"],
    }
    parts = [f"{some(names, 3)} {state}" for state, names in states.items() if names]
    return f"CI on {where}: {'; '.join(parts) or 'no GitHub Actions results'}"


def mail(found: Unread, *, asked: bool) -> str | None:
    if not found["count"]:
        return "no unread mail" if asked else None
    senders = ", ".join(map(quoted, found["senders"][: 5 if asked else 3]))
    return count(found["count"], "unread email") + (
        f", the latest from {senders}" if senders else ""
    )


def _total(listing: Listing, noun: str) -> str:
    return ("" if listing["complete"] else "at least ") + count(len(listing["items"]), noun)
