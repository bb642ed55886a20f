"""What to do on a host for one declaration, which is one resource in a program. It knows nothing of Pulumi."""
