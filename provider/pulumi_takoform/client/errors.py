"""What can go wrong with a host. Every message is fit to show a user, and none holds the token."""


class TakoformError(Exception):
    """A failure that is shown to the user as its message, with no traceback."""


class RefusedError(TakoformError):
    """The host understood the request and refused it, with an error code of its API."""

    def __init__(self, message: str, status: int, code: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code

    @property
    def is_not_found(self) -> bool:
        """Whether this is how Host API v2 and the embedded host's routes say that there is no such thing."""
        return (self.status, self.code) in ((404, "not_found"), (410, "gone"))


class UncertainError(TakoformError):
    """There was no answer that can be trusted, so a change may or may not have happened."""

    accepted_uid: str | None = None
    """The uid of the resource, if the host had already said that it accepted the change."""
