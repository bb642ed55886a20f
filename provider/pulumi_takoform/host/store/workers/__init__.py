"""What the host needs to call a worker: its versions, its secrets, and whether it has been answering."""
