"""Loading the sources, calling them under deadlines, and choosing which answers to send."""
