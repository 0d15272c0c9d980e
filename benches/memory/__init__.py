"""The parts allocation, transfers, staging and endurance."""
