"""How reaching an outside service or program fails."""


class SourceError(Exception):
    """A failure with a message fit to show: the cause and the fix, and no secret."""

    def __init__(self, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        """Seconds that the service asked us to stay away."""
