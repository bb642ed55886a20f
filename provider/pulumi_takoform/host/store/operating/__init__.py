"""What an operator does to triggers: fire, dismiss, pause and resume."""
