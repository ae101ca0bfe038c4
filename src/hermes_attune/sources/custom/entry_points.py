"""Sources from installed packages. Installing one does not turn it on."""

from importlib.metadata import entry_points

from ...core.errors import SourceError
from ...settings.fields import normal_key, suggest
from ...settings.sources import CustomOptions

GROUP = "hermes_attune.sources"


def load(options: CustomOptions) -> object:
    """The entry point names a class, a function that makes a source, or a source."""
    points = {normal_key(point.name): point for point in entry_points(group=GROUP)}
    wanted = normal_key(options.entry_point)
    if wanted not in points:
        fix = suggest(wanted, points) if points else "install its package where Hermes runs"
        raise SourceError(f"the group {GROUP} has no entry point {options.entry_point}; {fix}")
    target = points[wanted].load()
    return target(**options.arguments) if callable(target) else target
