"""The embedded host: `api` and `web` take requests, `store` keeps the state, `firing` makes the calls, and `alerts`
tells people. `server` puts them together.
"""
