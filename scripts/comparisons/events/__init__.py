"""Cross sections, events and parton densities."""
