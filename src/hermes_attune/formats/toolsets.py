"""Hermes' built-in tools, under the toolset that each is registered with."""

from collections.abc import Mapping

_NAMES = {
    "browser": """browser_navigate browser_snapshot browser_click browser_type browser_scroll
        browser_press browser_back browser_vision browser_console browser_get_images""",
    "browser-cdp": "browser_cdp browser_dialog",
    "clarify": "clarify",
    "code_execution": "execute_code",
    "computer_use": "computer_use",
    "cronjob": "cronjob",
    "delegation": "delegate_task",
    "discord": "discord",
    "discord_admin": "discord_admin",
    "feishu_doc": "feishu_doc_read",
    "feishu_drive": """feishu_drive_list_comments feishu_drive_add_comment
        feishu_drive_reply_comment feishu_drive_list_comment_replies""",
    "file": "read_file search_files patch write_file",
    "hermes-yuanbao": """yb_query_group_members yb_query_group_info yb_send_dm yb_search_sticker
        yb_send_sticker""",
    "homeassistant": "ha_call_service ha_get_state ha_list_entities ha_list_services",
    "image_gen": "image_generate",
    "kanban": """kanban_list kanban_create kanban_show kanban_complete kanban_comment kanban_block
        kanban_unblock kanban_link kanban_attach kanban_attach_url kanban_attachments
        kanban_heartbeat""",
    "memory": "memory",
    "project": "project_list project_switch project_create",
    "session_search": "session_search",
    "skills": "skill_view skills_list skill_manage",
    "spotify": """spotify_playback spotify_search spotify_playlists spotify_queue spotify_devices
        spotify_library spotify_albums""",
    "terminal": "terminal process read_terminal close_terminal",
    "todo": "todo",
    "tts": "text_to_speech",
    "video": "video_analyze",
    "video_gen": "video_generate xai_video_edit xai_video_extend",
    "vision": "vision_analyze",
    "web": "web_search web_extract",
    "x_search": "x_search",
}
TOOLSETS: Mapping[str, tuple[str, ...]] = {
    toolset: tuple(names.split()) for toolset, names in _NAMES.items()
}
"""Each toolset's tools in Hermes 0.19.0, the most generally useful first."""

RENAMED = {
    "todo_list": "todo",
    "cronjob_manage": "cronjob",
    "process_manage": "process",
    "browser_exec": "browser_navigate",
    "desktop_project": "project_list",
}
"""Tools of later versions of Hermes, with the 0.19.0 tool that each takes the place of."""
BRIDGE = frozenset({"tool_search", "tool_describe", "tool_call"})
"""How the model reaches the tools that Hermes defers. Hermes itself tells it about those."""

# Over Anthropic's OAuth every name is sent with this in front.
_WIRE_PREFIX = "mcp__"
_TOOLSET_OF = {name: toolset for toolset, names in TOOLSETS.items() for name in names} | {
    # Added by later versions.
    "browser_vault": "browser",
    "kanban_request_changes": "kanban",
    "kanban_request_review": "kanban",
    "kanban_schedule": "kanban",
}


def builtin_name(tool_name: str) -> str:
    """The name that a built-in tool has in `TOOLSETS`."""
    name = tool_name.removeprefix(_WIRE_PREFIX)
    return RENAMED.get(name, name)


def toolset_of(tool_name: str) -> str | None:
    """None for a tool that is not built in, such as an MCP server's or a plugin's."""
    return _TOOLSET_OF.get(builtin_name(tool_name))
