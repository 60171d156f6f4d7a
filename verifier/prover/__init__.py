"""Untrusted: finds the proofs that the checker replays."""
