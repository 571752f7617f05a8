"""What happens when a person types, clicks or submits."""
