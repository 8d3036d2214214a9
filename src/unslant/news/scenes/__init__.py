"""What a sentence says: who suffers what, at whose hands, and whether that is the card's case."""
