"""The embedded database, for the demo, the tests and a trial."""
