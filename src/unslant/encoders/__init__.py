"""Anything that turns text into vectors: a file for each kind, behind the protocol `Encoder`."""
