"""The page: what has run, what is wrong and what comes next, for people in a browser."""
