"""Fetch the short-lived token of a worker that has `auth`, and send it with each call."""
