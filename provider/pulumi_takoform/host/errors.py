"""The host's two errors: a start that fails, and a request that is refused."""


class StartError(Exception):
    """The host cannot start as it is set up."""


class ApiError(Exception):
    """A request is refused, with one of Host API v2's codes. Raised in a transaction, it undoes the transaction."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code


def invalid_request(detail: str) -> ApiError:
    return ApiError("invalid_request", detail)


def invalid_spec(detail: str) -> ApiError:
    return ApiError("invalid_spec", detail)


def not_found(detail: str) -> ApiError:
    return ApiError("not_found", detail)
