"""The commands, in a module for each subject. `main.py` registers them."""
