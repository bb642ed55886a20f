"""The two ways in which the host says no."""


class StartError(Exception):
    """The host cannot start as it is set up."""


class ApiError(Exception):
    """A request is refused, with one of Host API v2's codes. Raised in a transaction, it undoes the transaction."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(detail)
        self.status = status
        self.code = code


def invalid_request(detail: str) -> ApiError:
    return ApiError(400, "invalid_request", detail)


def invalid_spec(detail: str) -> ApiError:
    return ApiError(422, "invalid_spec", detail)


def not_found(detail: str) -> ApiError:
    return ApiError(404, "not_found", detail)
