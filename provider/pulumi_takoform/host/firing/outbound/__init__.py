"""One HTTP request to a worker: where it may go, how it gets there, and how long it may take."""
