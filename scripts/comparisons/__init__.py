"""The peers of scripts/compare, one to a module."""
