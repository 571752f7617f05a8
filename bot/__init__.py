"""Settings, the terminal, Slack, and the use cases behind them."""
