"""What differs between the kinds of resource: one module a kind, and `base` for what each must define."""
