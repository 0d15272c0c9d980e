"""The part solver."""
