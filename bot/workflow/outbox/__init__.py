"""The messages that Slack is owed."""
