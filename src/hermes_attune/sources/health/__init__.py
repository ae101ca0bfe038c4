"""A NeuroSkill headset and Home Assistant wearables: qualities unasked, figures on request."""

from collections.abc import Mapping, Sequence
from datetime import tzinfo

from ...core.alert import Alert
from ...services.profile import Profile
from ...settings.sources import HealthOptions
from ...text.phrases import sentences
from ..parts import Part, side_by_side
from ..protocol import BuiltInSource, SourceTurn
from ..response_cache import Kept
from . import streaks, wearables, wording
from .neuroskill import NeuroSkill

CAVEAT = "consumer sensor estimates, not a diagnosis"
_MENTIONED = ("focus", "engagement", "relaxation", "cognitive_load", "drowsiness")
_ALERT_KINDS = {"drowsiness": "drowsiness", "cognitive_load": "load"}
# What a state or topic looks for among the labels. The message itself is never sent.
_LABEL_WORDS = {
    "health": "stress",
    "sleep": "sleep",
    "fatigue": "tired",
    "anxiety": "anxious",
    "overwhelm": "overwhelm",
    "deep_work": "focus",
}
_WRITTEN_STATES = ("frustration", "fatigue", "anxiety", "overwhelm", "deep_work", "celebration")


class Source(BuiltInSource):
    name = "health"
    poll_interval = 30
    topics = frozenset({"health", "sleep", "trends"})
    ttl = 20
    remote = True
    serves_stale = False

    def __init__(self, options: HealthOptions, profile: Profile) -> None:
        self._options, self._profile = options, profile
        self._kept = Kept(profile, self.name, options.owner)

    def covered(self, topics: Mapping[str, float], answer: str, polled: str) -> float:
        return "health" in topics

    def poll(self) -> str | None:
        now, headset = self._profile.store.clock(), self._headset()
        parts: list[Part] = [lambda: self._high_scores(headset, now)] if headset else []
        if self._options.entities:
            parts.append(lambda: self._wearable_qualities(now))
        said, _ = side_by_side(parts)
        return sentences(f"{CAVEAT}: {', '.join(said)}") if said else None

    def on_signals(self, signals: dict[str, bool], zone: tzinfo) -> str | None:
        if not (headset := self._headset()):
            return None
        now, parts = self._profile.store.clock(), []
        if not any(map(signals.get, self.topics)):  # or `fetch` says it all
            if signals.get("fatigue"):
                parts.append(lambda: wording.short_sleep(headset.sleep(now)))
            if word := next((w for name, w in _LABEL_WORDS.items() if signals.get(name)), None):
                parts.append(lambda: wording.labels(headset.labels(word), zone))
        said, _ = side_by_side(parts)
        states = [wording.spoken(state) for state in _WRITTEN_STATES if signals.get(state)]
        if self._options.write_labels and states and headset.status(now)["scores"]:
            headset.add_label(f"attune: {', '.join(states)}")
        return sentences(CAVEAT, *said) if said else None

    def fetch(self, turn: SourceTurn, topics: Mapping[str, float]) -> str | None:
        # A trend alone may be about anything, such as spending.
        asked = [topic for topic in ("sleep", "health") if topic in topics]
        now, parts = turn.now, list[Part]()
        if self._options.entities and asked:
            parts.append(lambda: wording.wearable(self._readings(), now))
        if headset := self._headset():
            if "health" in asked:
                parts.append(lambda: wording.status(headset.status(now)))
            if "sleep" in asked:
                parts.append(lambda: wording.sleep(headset.sleep(now)))
            if "trends" in topics:
                parts.append(lambda: wording.trend(headset.compare(now), figures=bool(asked)))
            if asked:
                word = _LABEL_WORDS[asked[0]]
                parts.append(lambda: wording.labels(headset.labels(word), turn.zone))
        said, problems = side_by_side(parts)
        return sentences(CAVEAT, *said, *problems) if said or problems else None

    def alerts(self, now: float) -> Sequence[Alert]:
        if not (self._options.alerts and (headset := self._headset())):
            return []
        return [
            Alert(
                _ALERT_KINDS[name],
                f"Your headset has read high {wording.spoken(name)} for at least 10 minutes.",
                kind=_ALERT_KINDS[name],
                lingering=streak["score"] < streaks.HIGH,
                values={"minutes": "10"},
            )
            for name, streak in self._streaks(headset, now).items()
            if name in _ALERT_KINDS and streaks.is_sustained(streak)
        ]

    def _headset(self) -> NeuroSkill | None:
        options = self._options
        if options.entities and not options.neuroskill_url:
            return None
        return NeuroSkill(options.neuroskill_url, self._profile.host, self._kept)

    def _streaks(self, headset: NeuroSkill, now: float) -> dict[str, streaks.Streak]:
        found = headset.status(now)["scores"]
        scores = {name: found[name] for name in _MENTIONED if name in found}
        return self._kept.get("spells", 0, lambda before: streaks.advance(before, scores, now))

    def _high_scores(self, headset: NeuroSkill, now: float) -> str:
        return ", ".join(f"high {wording.spoken(name)}" for name in self._streaks(headset, now))

    def _wearable_qualities(self, now: float) -> str:
        current = [each for each in self._readings() if wearables.is_current(each, now)]
        return ", ".join(dict.fromkeys(filter(None, map(wearables.quality, current))))

    def _readings(self) -> list[wearables.Reading]:
        options, host = self._options, self._profile.host
        return wearables.read(options.home_assistant_url, options.entities, host, self._kept)
