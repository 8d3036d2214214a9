"""Saved web pages, and the HTML that word processors export."""
