"""Trusted: the certificate format, the proof rules and their replay."""
