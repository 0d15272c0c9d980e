"""The parts exchange and all-reduce."""
