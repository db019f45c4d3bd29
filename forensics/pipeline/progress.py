"""How a long run tells its caller what it is doing."""


class Progress:
    """Ignores everything. A front end overrides what it wants to show."""

    def say(self, message: str) -> None:
        """Something that the user should know at once."""

    def begin(self, stage: str, total: float, unit: str) -> None:
        """A stage starts. Its unit is "footage" (seconds of it), "bytes" or a plural noun."""

    def advance(self, amount: float) -> None:
        """Some of the stage is done."""

    def discount(self, amount: float) -> None:
        """Some of the stage turns out to need no work."""
