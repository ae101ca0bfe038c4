"""Checking a tool call against the rules in force."""
