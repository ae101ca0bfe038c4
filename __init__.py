"""Hermes loads this file when the repository is cloned into its plugins folder."""

from .src.hermes_attune.plugin.register import register

__all__ = ["register"]
