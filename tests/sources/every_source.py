"""Something for each of the nine sources to read: files, a repository and one loopback server."""

import json
import os
import subprocess
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "token-for-the-stand-in"
_REVIEW = {"number": 7, "title": "Retry uploads", "html_url": "https://x.example/a/b/pull/7"}


class _Services(BaseHTTPRequestHandler):
    """Open-Meteo, GitHub and NeuroSkill."""

    def do_GET(self):
        replies = {
            "/v1/forecast": {"current": {"temperature_2m": 11, "weather_code": 95}},
            "/notifications": [],
            "/search/issues": {"total_count": 1, "items": [_REVIEW]},
        }
        self._send(replies.get(self.path.partition("?")[0], {}))

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        scores = {"focus": 40, "drowsiness": 90, "timestamp": time.time()}
        self._send({"ok": True, "device": {"state": "connected"}, "scores": scores})

    def _send(self, reply):
        self.server.paths.append(self.path)
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def every_source(home, folder):
    """Gives the `context_sources` settings, and the paths that the server is asked for."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Services)
    server.paths = []
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    (home / ".env").write_text(f"ATTUNE_GITHUB_TOKEN={TOKEN}\nATTUNE_NEUROSKILL_TOKEN={TOKEN}\n")
    (skill := home / "skills" / "systematic-debugging").mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\ndescription: Find a bug's cause.\n---\nReproduce it.")
    settings = {
        "time": True,
        "system": {"disk_percent": 0},
        "activity": {"repositories": [_repository(folder / "shop")]},
        "calendar": {"urls": [_calendar(folder / "week.ics")]},
        "weather": {"place": "53.8, -1.5", "forecast_url": url},
        "health": {"neuroskill_url": url},
        "notifications": {"github_url": url},
        "skills": True,
        "recall": True,
    }
    try:
        yield settings, server.paths
    finally:
        server.shutdown()
        server.server_close()


def _repository(path):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    path.mkdir()
    for arguments in (["init", "-qb", "main"], ["commit", "--allow-empty", "-qm", "Add the cart"]):
        subprocess.run(["git", *author, *arguments], cwd=path, env=environment, check=True)
    return str(path)


def _calendar(path):
    start = datetime.now(UTC) + timedelta(minutes=50)
    event = f"UID:1\nDTSTART:{start:%Y%m%dT%H%M%SZ}\nDURATION:PT30M\nSUMMARY:Dentist"
    path.write_text(f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n")
    return str(path)
