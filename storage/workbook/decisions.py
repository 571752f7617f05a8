"""The cells in which people decide, shared by the workbook's writer and its reader."""

DECISION = "Decision"
ALIAS_TARGET = "Alias target"
REFERENCE = "Finding reference"
ACTIONS = ("confirm", "reject", "alias")
