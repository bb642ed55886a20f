"""The routes that only the embedded host has, beside those of Host API v2."""
