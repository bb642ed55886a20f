"""What can go wrong with a host. Every message is fit to show a user, and none holds the token."""


class TakoformError(Exception):
    pass


class RefusedError(TakoformError):
    """The host understood, and said no in its API's own words."""

    def __init__(self, message: str, status: int, code: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code


class UncertainError(TakoformError):
    """There was no answer that can be trusted, so a change may or may not have happened."""

    accepted_uid: str | None = None
    """The resource for which the host had accepted the change, if it got as far as saying so."""
