"""Who a text is about, and the same text for another group."""
