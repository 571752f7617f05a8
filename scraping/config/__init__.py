"""The source file: its keys, and the checks made when it is loaded."""
