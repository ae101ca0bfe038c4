"""Training the toolset classifier."""
