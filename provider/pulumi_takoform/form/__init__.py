"""The rules and models that the client and the host share. Nothing here does I/O.

A Form is Takoform's word for a versioned kind of resource, such as WorkerCronTrigger 0.1.0.
"""
