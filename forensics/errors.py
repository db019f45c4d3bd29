"""The errors that users see. Each message names the thing, the cause and the way out."""


class ForensicsError(Exception):
    """Something failed for a reason that the message explains in full."""


class UsageError(ForensicsError):
    """The call itself is wrong: a path, an option or the contents of a file that the user wrote."""


class FootageError(ForensicsError):
    """One recording cannot be read. The rest of a run goes on."""


class CaseError(ForensicsError):
    """The case folder cannot be read or written."""
