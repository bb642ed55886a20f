"""Talk to a Takoform host: one port, and an adapter for each Host API."""
