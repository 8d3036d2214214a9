"""Lexicon + text -> the same sentence once per group."""
