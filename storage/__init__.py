"""Every MongoDB call, the embedded server, and the workbook."""
