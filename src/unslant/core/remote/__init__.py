"""Asking an OpenAI-compatible server that the user named."""
