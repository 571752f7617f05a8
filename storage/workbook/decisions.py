"""The cells in which people decide, shared by the workbook's writer and its reader."""

DECISION = "Decision"
ALIAS_TARGET = "Alias target"
REFERENCE = "Finding reference"
ACTIONS = ("confirm", "reject", "alias")

# A row is checked against its finding by these.
NAME, INTAKE, CHANGED, CATALOGUE_ID = "Name", "Intake", "Changed", "Catalogue id"


def site_header(label: str) -> str:
    """That of the site's value, where the catalogue's stands beside it."""
    return f"{label} (site)"
