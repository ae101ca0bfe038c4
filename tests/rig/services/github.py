"""GitHub's notifications, issue search and workflow runs."""

import itertools
import json
import zlib
from datetime import datetime, timedelta
from urllib.parse import urlencode

from .server import Response, Server

REPOSITORY = "example/widgets"
_ids = itertools.count(1)


def notification(title, reason="mention"):
    return {
        "id": str(next(_ids)),
        "unread": True,
        "reason": reason,
        "updated_at": "2026-03-02T08:00:00Z",
        "subject": {"title": title, "type": "Issue", "url": None},
        "repository": {"full_name": REPOSITORY},
    }


def pull_request(number, title, updated_at="2026-03-02T08:00:00Z"):
    url = f"https://github.com/{REPOSITORY}/pull/{number}"
    return {"number": number, "title": title, "html_url": url, "updated_at": updated_at}


def run(name, conclusion, sha="new", branch="main", origin=REPOSITORY, event="push"):
    """A conclusion of None is a run in progress."""
    return {
        "id": next(_ids),
        "name": name,
        "workflow_id": zlib.crc32(name.encode()),
        "head_branch": branch,
        "head_sha": sha,
        "event": event,
        "status": "completed" if conclusion else "in_progress",
        "conclusion": conclusion,
        "repository": {"full_name": REPOSITORY},
        "head_repository": {"full_name": origin},
    }


class GitHub(Server):
    TOKEN = "ghp_standInToken0123456789"

    def __init__(self):
        super().__init__()
        self.notifications, self.review_requests, self.runs = [], [], []
        self.poll_interval, self.classic_token = 60, True

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {self.TOKEN}":
            return Response({"message": "Bad credentials"}, 401)
        if not request.headers["User-Agent"]:
            return Response("Request forbidden by administrative rules", 403)
        if request.path == "/notifications":
            if not self.classic_token:
                return Response({"message": "Resource not accessible by access token"}, 403)
            return self._page(request, self.notifications, None, self.poll_interval)
        if request.path == "/search/issues":
            if not {"is:pr", "review-requested:@me"} <= set(request.query["q"].split()):
                return Response({"message": "Validation Failed"}, 422)
            active = "archived:false" in request.query["q"].split()
            found = [each for each in self.review_requests if not (active and "archived" in each)]
            return self._page(request, found, "items")
        if request.path == f"/repos/{REPOSITORY}/actions/runs":
            runs = [
                each | {"created_at": (datetime(2026, 3, 2) - timedelta(hours=age)).isoformat()}
                for age, each in enumerate(self.runs)
                if each["head_branch"] == request.query["branch"]
                and each["event"] == request.query.get("event", each["event"])
            ]
            return self._page(request, runs, "workflow_runs")
        return Response({"message": "Not Found"}, 404)

    def _page(self, request, items, key, interval=None):
        size, page = (
            min(50, int(request.query.get("per_page", 30))),
            int(request.query.get("page", 1)),
        )
        shown = items[(page - 1) * size : page * size]
        body = (
            {"total_count": len(items), "incomplete_results": False, key: shown} if key else shown
        )
        tag = f'W/"{zlib.crc32(json.dumps(body).encode())}"'
        headers = {"ETag": tag, "X-Poll-Interval": interval, "X-RateLimit-Remaining": 4999}
        if request.headers["If-None-Match"] == tag:
            return Response(status=304, headers=headers)
        if page * size < len(items):
            following = urlencode(request.query | {"page": page + 1})
            headers["Link"] = f'<{self.url}{request.path}?{following}>; rel="next"'
        return Response(body, headers=headers)
