"""Files of vectors, read and written a batch at a time."""
