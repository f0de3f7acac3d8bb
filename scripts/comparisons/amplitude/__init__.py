"""Matrix elements."""
