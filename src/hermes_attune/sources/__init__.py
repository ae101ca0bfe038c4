"""Context sources: the protocol, its registry, and the built-in sources."""
