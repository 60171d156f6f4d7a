"""Presents what the checker established."""
