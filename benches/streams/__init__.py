"""The parts streams and first-release."""
