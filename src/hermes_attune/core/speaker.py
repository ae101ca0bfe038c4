"""Who is writing, and what they may be shown."""

from collections.abc import Collection
from dataclasses import dataclass

from .turn import Turn

LOCAL = "local"
PERSON, SUBAGENT, REVIEW = "person", "subagent", "review"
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
    kind: str = PERSON
    """Who wrote the turn: a person, or one of the automated platforms."""

    @property
    def automated(self) -> bool:
        return self.kind != PERSON

    @property
    def private(self) -> bool:
        """Personal sources and recalled history may be used."""
        return self.owner and self.direct

    @property
    def learns(self) -> bool:
        """The message is surely this person's, so it may change what is stored about them."""
        return bool(self.person) and not self.shared


LOCAL_SPEAKER = Speaker(LOCAL, LOCAL, owner=True, direct=True, shared=False)


def identify(turn: Turn, owners: Collection[str], kind: str = "") -> Speaker:
    """The one place that says who is an owner, and which chat is one-to-one.

    `kind` is for automated work that the host runs under a person's platform.
    """
    platform = turn.platform.lower() if kind in ("", PERSON) else kind
    # `platform` defaults to a local one, so a turn that names a chat is not taken at its word.
    in_a_chat = turn.shared or turn.chat_id or turn.chat_type not in ("", "dm")
    if platform in LOCAL_PLATFORMS and not in_a_chat:
        return LOCAL_SPEAKER
    person = f"{platform}:{turn.sender_id}" if turn.sender_id else ""
    # An API client chooses its own ids, so it can never prove to be an owner.
    owner = bool(person) and person in owners and platform != "api_server"
    return Speaker(
        person=person,
        chat=f"{platform}:{turn.chat_id or turn.session_id}",
        owner=owner,
        direct=is_one_to_one(platform, turn.chat_id, turn.chat_type) and not turn.shared,
        shared=turn.shared,
        kind=platform if platform in AUTOMATED_PLATFORMS else PERSON,
    )


def ids_of(person: str, owners: Collection[str]) -> list[str]:
    """This id, then the same human's other: the local user is taken to be the only listed owner."""
    both = {LOCAL, *owners}
    return [person, *both - {person}] if len(both) == 2 and person in both else [person]


def is_one_to_one(platform: str, chat_id: str, chat_type: str) -> bool:
    """Slack's group messages and ntfy's topics only claim to be."""
    several = platform == "ntfy" or (platform == "slack" and chat_id[:1] != "D")
    return chat_type == "dm" and not several
