"""The use cases: run, review, schedule, digest. They know neither Slack nor the terminal."""
