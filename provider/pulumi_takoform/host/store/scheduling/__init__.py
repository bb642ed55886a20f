"""When each trigger is next due, and the claim that turns a due match into a run."""
