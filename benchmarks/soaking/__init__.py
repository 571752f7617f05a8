"""The parts of the soak: its world, its faults, and the audit afterwards."""
