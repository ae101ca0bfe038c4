"""Retraining the shipped weights. Nothing here is needed at run time."""
