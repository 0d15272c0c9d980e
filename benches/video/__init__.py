"""The part video."""
