"""Trusted: lattices, regions, boundary classes and their weights."""
