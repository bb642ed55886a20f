"""Triggers and workers as a client creates, reads, updates and deletes them."""
