"""The embedded host: `api` takes changes, `store` keeps them, and `firing` makes the calls."""
