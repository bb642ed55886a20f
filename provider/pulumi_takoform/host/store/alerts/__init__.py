"""What each channel has been told of each failing trigger, and what it has yet to be told."""
