"""The adapter to Pulumi's engine: its values in and out, and what the order of its calls reveals.

docs/engine.md explains the calls.
"""
