"""Articles and tables of sentences, read from the files that newsrooms and researchers keep."""
