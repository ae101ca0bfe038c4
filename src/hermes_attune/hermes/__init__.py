"""We call Hermes: the only code that imports it."""

AUXILIARY_TASK = "attune"
"""Our name in Hermes' model picker."""
ISOLATED = (
    "`plugins.isolation` is `host`, where attune only adds notes: folding, private sources and "
    "/attune in chats, and `hermes attune` do not work. "
    "Run `hermes config set plugins.isolation in_process`, and restart Hermes"
)
