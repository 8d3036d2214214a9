"""A review as people read it: word-level changes, wording in two languages, and the HTML page."""
