"""What a service's reply shows, read in bounded memory. Nothing here gives an outcome, or uses the network."""
