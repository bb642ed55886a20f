"""Named tokens, and the sessions of those who are signed in to the page."""
