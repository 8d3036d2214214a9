"""Wording that hides the perpetrator or breaks a guideline, found by rules that are data."""
