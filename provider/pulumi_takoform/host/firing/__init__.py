"""From a due match to a recorded run."""
