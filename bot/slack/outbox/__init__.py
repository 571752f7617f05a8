"""Sending the messages that Slack is owed, at Slack's pace and never twice."""
