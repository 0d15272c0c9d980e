"""The part ordering."""
