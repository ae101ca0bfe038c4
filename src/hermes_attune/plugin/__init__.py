"""Hermes calls us: hooks, note delivery, receipts and the dashboard."""
