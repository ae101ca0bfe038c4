"""Runs the steps of a turn, the checks of a tool call, and the tick."""
