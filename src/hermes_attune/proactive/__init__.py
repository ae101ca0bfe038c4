"""Offers inside a turn and alerts outside one. Every gate is a rule on facts."""
