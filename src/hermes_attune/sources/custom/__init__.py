"""Sources that the user adds in settings."""

from ...settings.custom_sources import CustomOptions
from ...workspace import Workspace


def build(options: CustomOptions, workspace: Workspace) -> object:
    if options.command:
        from .command import CommandSource

        return CommandSource(options, workspace)
    if options.mcp:
        from .mcp import McpSource

        return McpSource(options, workspace)
    from .entry_points import load

    return load(options)
