"""Finds and checks computer-assisted proofs about the Potts model."""
