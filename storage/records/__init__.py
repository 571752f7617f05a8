"""The bot's own collections."""
