"""One module for each kind of file that scripts/plot draws."""
