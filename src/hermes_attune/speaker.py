"""Who is writing, and what they may be shown."""

from collections.abc import Collection
from dataclasses import dataclass

from .turn import Turn

LOCAL = "local"
LOCAL_PLATFORMS = frozenset({"cli", "tui", "desktop", "acp"})
AUTOMATED_PLATFORMS = frozenset(
    {
        "cron",
        "subagent",
        "curator",
        "kanban",
        "background",
        "review",
        "webhook",
        "msgraph_webhook",
        "homeassistant",
    }
)


@dataclass(frozen=True)
class Speaker:
    person: str
    """`local`, `platform:id`, or empty when the host cannot say."""
    chat: str
    owner: bool
    direct: bool
    """The chat is known to be one-to-one."""
    shared: bool

    @property
    def private(self) -> bool:
        """Personal sources and recalled history may be used."""
        return self.owner and self.direct

    @property
    def learns(self) -> bool:
        """The message is surely this person's, so it may change what is stored about them."""
        return bool(self.person) and not self.shared


LOCAL_SPEAKER = Speaker(LOCAL, LOCAL, owner=True, direct=True, shared=False)


def identify(turn: Turn, owners: Collection[str]) -> Speaker:
    platform = turn.platform.lower()
    if platform in LOCAL_PLATFORMS and not turn.shared:
        return LOCAL_SPEAKER
    person = f"{platform}:{turn.sender_id}" if turn.sender_id else ""
    # An API client chooses its own ids, so it can never prove to be an owner.
    owner = bool(person) and person in owners and platform != "api_server"
    return Speaker(
        person=person,
        chat=f"{platform}:{turn.chat_id or turn.session_id}",
        owner=owner,
        direct=turn.chat_type == "dm" and not turn.shared,
        shared=turn.shared,
    )
