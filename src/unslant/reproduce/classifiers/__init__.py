"""A classifier on top of an encoder, with the projection just before its last layer."""
