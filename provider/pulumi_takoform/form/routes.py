"""Where the embedded host's own routes are, beside those of Host API v2."""

OWN_ROOT = "/apis/pulumi-takoform/v1"

REVISION = 3
"""Goes up when a client comes to need something new of those routes. A client refuses a host with a lower one."""
