"""The parts views and compiling."""
