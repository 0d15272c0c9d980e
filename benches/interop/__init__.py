"""The part interop."""
