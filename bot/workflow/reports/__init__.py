"""What people are shown, worked out once for Slack, the terminal, JSON and the workbook."""
