"""Decisions that people typed into a run's workbook."""
