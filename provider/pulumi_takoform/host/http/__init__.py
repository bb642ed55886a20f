"""What the API and the page share: reading a request, finding out who sent it, and checking their rights."""
