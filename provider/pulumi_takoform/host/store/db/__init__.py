"""The database itself: its tables, its migrations, and the transaction that the rest of the store works in."""
