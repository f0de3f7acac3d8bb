"""Kaon within Python, PETSc and MadGraph."""
