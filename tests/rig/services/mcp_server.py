"""A real MCP server, on either major version of the SDK."""

try:
    from mcp.server.mcpserver import MCPServer
except ImportError:
    from mcp.server.fastmcp import FastMCP as MCPServer

server = MCPServer("stock")


@server.tool()
def count(item: str) -> str:
    """How many of an item are in stock."""
    if item != "bolts":
        raise ValueError(f"no such item: {item}")
    return "There are 42 bolts."


server.run()
