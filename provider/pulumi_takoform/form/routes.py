"""Where the embedded host's own routes are, beside those of Host API v2."""

OWN_ROOT = "/apis/pulumi-takoform/v1"
