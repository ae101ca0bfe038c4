"""Parsing Hermes' data: wrappers, messages, requests, toolsets and state.db."""
