"""A run's life after it is claimed: its call, its result or report, and what that means for its trigger."""
