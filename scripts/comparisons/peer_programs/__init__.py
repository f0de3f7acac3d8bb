"""Programs that the comparisons run in a peer's Python."""
