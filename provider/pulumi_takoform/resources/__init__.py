"""The Pulumi resources and their dynamic providers."""
