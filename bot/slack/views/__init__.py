"""What Slack shows, as pure functions of data."""
