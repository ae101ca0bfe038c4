"""Which toolsets and tools a message is likely to need."""
