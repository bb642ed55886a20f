"""Schedules, with no I/O: the grammars, the next match, words and rewrites."""
