"""Finding `{{rough descriptions}}` in a message, and resolving them."""
