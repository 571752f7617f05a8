"""Excel workbooks: a run's report, and plain tables."""
