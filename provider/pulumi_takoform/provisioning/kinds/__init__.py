"""What differs between the kinds of resource: one module a kind, with its `KIND`, and `base` for what each defines."""
