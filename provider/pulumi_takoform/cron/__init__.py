"""Schedules, with no I/O but the zone rules that `tzdata` ships. Other packages start from `api`."""
