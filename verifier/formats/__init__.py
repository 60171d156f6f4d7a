"""The text that people write: pictures of regions, boundaries and case systems."""
