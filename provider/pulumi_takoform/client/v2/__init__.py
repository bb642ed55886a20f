"""Host API v2, which the embedded host and newer outside hosts speak."""
