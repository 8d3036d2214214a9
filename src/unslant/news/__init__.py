"""Slant in the words: Italian reports on femicide."""
