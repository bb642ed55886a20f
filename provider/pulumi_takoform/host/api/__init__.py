"""The HTTP interface: Host API v2, and this host's own routes."""
