"""What the host keeps in its database.

Outside `db`, everything here is a plain function whose first argument is the `Transaction` that it runs in.
"""
