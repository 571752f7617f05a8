"""Slack: thin listeners, views as pure functions, and one paced way out."""
