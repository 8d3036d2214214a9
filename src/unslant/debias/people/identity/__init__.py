"""The parts of the finder of a document's subject, and the rewriting that hides its gender."""
