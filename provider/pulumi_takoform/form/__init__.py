"""The Forms, with no I/O: specs, names, the handler gate, and the models that client and host share."""
