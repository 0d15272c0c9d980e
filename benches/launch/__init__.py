"""The parts launch, heap, start-up and import."""
