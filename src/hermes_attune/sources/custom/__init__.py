"""Sources that the user adds in settings."""

from ...services.profile import Profile
from ...settings.sources import CustomOptions


def build(options: CustomOptions, profile: Profile) -> object:
    if options.command:
        from .command import CommandSource

        return CommandSource(options, profile)
    if options.mcp:
        from .mcp import McpSource

        return McpSource(options, profile)
    from .entry_points import load

    return load(options)
