"""Data: the paper's regions and cases, and the standard lattices."""
