"""The database. Apart from `Database`, everything here is a plain function that runs in one transaction."""
