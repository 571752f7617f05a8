"""The vocabulary, the value readers and reconciliation. No I/O and no clock."""
