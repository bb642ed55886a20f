"""Where the embedded host's own routes are, beside those of Host API v2."""

OWN_ROOT = "/apis/pulumi-takoform/v1"

REVISION = 4
"""Goes up when a client comes to need something new of those routes. A client refuses a host with a lower one."""

NOT_OWED = "not_owed"
"""The code of a refusal to call for a match that needs no call, or that is not as the asker saw it."""

BY_PROGRAM = "its program"
"""The `by` of a pause that a program declares. No token has this name, since none has a space in it."""
