"""What `intake doctor` does in Slack."""
