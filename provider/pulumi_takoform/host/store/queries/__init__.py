"""What the API and the page show of triggers and runs. Nothing here writes."""
