"""A shallow reading of a sentence: its words, its people, who does what, and how sure it is."""
