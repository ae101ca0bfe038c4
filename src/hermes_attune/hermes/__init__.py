"""The adapter: the only code that imports Hermes."""
