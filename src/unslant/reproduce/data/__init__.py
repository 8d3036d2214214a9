"""The public data that the reproductions read: where it comes from, and how to get it."""
