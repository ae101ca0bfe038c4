"""NeuroSkill, in both generations of its API, and Home Assistant."""

import json
import time
from datetime import UTC, datetime

from .server import Response, Server


class NeuroSkill(Server):
    TOKEN = "neuroskill-admin-token"
    READER_TOKEN = "neuroskill-reader-token"

    def __init__(self, generation="daemon", clock=time.time):
        super().__init__()
        self.daemon, self.clock = generation == "daemon", clock
        self.state, self.age_s, self.contacts = "connected", 1, ["good"] * 4
        self.scores = {"engagement": 55.0, "relaxation": 21.0, "cognitive_load": 48.0}
        self.scores |= {"drowsiness": 35.0, "mood": 52.0, "meditation": 40.0, "snr": 12.5}
        self.epochs = {"wake": 300, "n1": 240, "n2": 2_280, "n3": 720, "rem": 540}
        self.means = {"relaxation": (40.0, 50.0), "drowsiness": (30.0, 45.0), "mood": (50.0, 51.0)}
        self.labels, self.failing = [], set()

    def commands(self, name):
        sent = [json.loads(each.body) for each in self.requests if each.body]
        return [each for each in sent if each["command"] == name]

    def answer(self, request):
        token = (request.headers["Authorization"] or "").removeprefix("Bearer ")
        if self.daemon and token not in (self.TOKEN, self.READER_TOKEN):
            return Response({"code": "unauthorized", "message": "invalid token"}, 401)
        if self.daemon and request.path == "/v1/activity/latest-bands":
            return Response(self._scores())
        if (request.method, request.path) != ("POST", "/"):
            return Response(status=404)
        if self.daemon and token == self.READER_TOKEN:
            return Response({"code": "forbidden"}, 403)
        arguments = json.loads(request.body)
        name = arguments.pop("command")
        times = [value for key, value in arguments.items() if key.endswith("_utc")]
        if name in self.failing or not all(isinstance(each, int) for each in times):
            failure = {"command": name, "ok": False, "error": "no data in range"}
            return Response(failure, 200 if self.daemon else 400)
        return Response({"command": name, "ok": True, **getattr(self, f"_{name}")(**arguments)})

    def _scores(self):
        taken = self.clock() - self.age_s
        if not self.daemon:  # these outlive a disconnect
            stamp = int(f"{datetime.fromtimestamp(taken, UTC):%Y%m%d%H%M%S}")
            return {**self.scores, "hr": 64.2, "epoch_timestamp": stamp}
        live = {"focus": 61.0, **self.scores, "timestamp": taken}
        return live if self.state == "connected" else None

    def _status(self):
        status = {"device": {"state": self.state, "name": "Muse"}, "scores": self._scores()}
        private = {"signal_quality": self.contacts, "apps": {"top": ["private-app"]}}
        return status | ({"session": None} if self.daemon else private)

    def _sleep(self, start_utc, end_utc):
        counts = {f"{stage}_epochs": count for stage, count in self.epochs.items()}
        total = sum(self.epochs.values())
        return {"epochs": [], "summary": {**counts, "total_epochs": total, "epoch_secs": 5}}

    def _compare(self, a_start_utc, a_end_utc, b_start_utc, b_end_utc):
        deltas = {name: {"a": a, "b": b, "abs": b - a} for name, (a, b) in self.means.items()}
        rose = [name for name, (a, b) in self.means.items() if b > a * 1.05]
        insights = {"deltas": deltas, "improved": rose}
        return insights if self.daemon else {"insights": insights}

    def _search_labels(self, query, k=10):
        found = [
            {"text": text, "context": "", "created_at": int(self.clock()) - 86_400}
            | ({} if self.daemon else {"distance": 0.1 if query in text else 0.9})
            for text in self.labels
            if query in text or not self.daemon
        ]
        return {"count": len(found[:k]), "results": found[:k]}

    def _label(self, text):
        self.labels.append(text)
        return {"label_id": len(self.labels)}


class HomeAssistant(Server):
    TOKEN = "home-assistant-long-lived-token"

    def __init__(self, clock=time.time):
        super().__init__()
        self.clock, self.states = clock, {}

    def set(self, entity, state, unit=None, age_s=120):
        name = entity.partition(".")[2].replace("_", " ").capitalize()
        self.states[entity] = {
            "entity_id": entity,
            "state": str(state),
            "attributes": {"friendly_name": name} | ({"unit_of_measurement": unit} if unit else {}),
            "last_updated": datetime.fromtimestamp(self.clock() - age_s, UTC).isoformat(),
            "last_reported": datetime.fromtimestamp(self.clock(), UTC).isoformat(),
        }

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {self.TOKEN}":
            return Response("401: Unauthorized", 401)
        state = self.states.get(request.path.removeprefix("/api/states/"))
        return Response(state) if state else Response({"message": "Entity not found."}, 404)
