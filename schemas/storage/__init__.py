"""How results are stored: atomic writes, versioned JSON and content digests."""
