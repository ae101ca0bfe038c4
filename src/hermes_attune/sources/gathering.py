"""What the engine asks of the sources."""

from collections.abc import Iterable
from datetime import tzinfo

from ..briefing import Contribution
from ..moment import Moment
from ..speaker import Speaker
from ..workspace import Workspace
from .zones import zone_of


class Sources:
    def __init__(self, workspace: Workspace, extra: Iterable[object] = ()) -> None:
        self._workspace = workspace

    def gather(self, moment: Moment) -> Contribution:
        return Contribution()

    def zone(self, speaker: Speaker) -> tzinfo:
        return zone_of(self._workspace, speaker.person)

    def close(self) -> None:
        pass
