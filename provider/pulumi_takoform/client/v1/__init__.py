"""Host API v1 and v1beta1, which only outside hosts speak."""
