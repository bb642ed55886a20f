"""The alerts that are waiting to be sent, and how far each channel has got."""
