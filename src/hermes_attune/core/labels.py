"""What the detector can find."""

STATES = (
    "frustration", "confusion", "urgency", "fatigue", "learning",
    "exploration", "celebration", "anxiety", "overwhelm", "deep_work",
)  # fmt: skip
PUSHBACK = ("persists", "ignored", "stop")
TOPICS = (
    "debugging", "planning", "creative", "writing", "study", "research", "health", "sleep",
    "emotional", "schedule", "weather", "performance", "review", "recall", "trends",
)  # fmt: skip
