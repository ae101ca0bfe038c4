"""Predicting the tools that a message needs, and folding the rest."""
