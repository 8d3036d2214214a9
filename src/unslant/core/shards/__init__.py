"""Work on many files, in one process or on Ray, that a rerun takes up where it stopped."""
