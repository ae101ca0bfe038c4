"""Shortening the tool list, and handing over the manuals that were left out."""
