"""Assembly and whole PDEs."""
