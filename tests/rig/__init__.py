"""Drives real Hermes against the loopback model."""
