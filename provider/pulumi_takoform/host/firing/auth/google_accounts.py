"""The Google service accounts that the operator lets the host act as, for each space."""

import re
from collections.abc import Iterable

from pulumi_takoform.form.auth import ACCOUNT_PATTERN
from pulumi_takoform.form.names import IDENTIFIER_PATTERN
from pulumi_takoform.host.errors import StartError
from pulumi_takoform.text import quote


class GoogleAccounts:
    def __init__(self, entries: Iterable[str] = ()) -> None:
        """Each entry is SPACE=EMAIL."""
        self._allowed: set[tuple[str, str]] = set()
        for entry in entries:
            space, _, account = entry.partition("=")
            if not (re.fullmatch(IDENTIFIER_PATTERN, space) and re.fullmatch(ACCOUNT_PATTERN, account)):
                raise StartError(
                    f"--google-account {quote(entry)}: give SPACE=EMAIL, such as "
                    "prod=cron@shop.iam.gserviceaccount.com."
                )
            self._allowed.add((space, account))

    def __bool__(self) -> bool:
        return bool(self._allowed)

    def problem(self, space: str, account: str) -> str | None:
        """Say why a worker in this space may not use this account. The address may be a secret of its program's."""
        if (space, account) in self._allowed:
            return None
        return (
            f"this host may not act as that service_account for space {quote(space)}. Its operator allows one with "
            f"`serve --google-account {space}=EMAIL`."
        )
