"""The one reader of spreadsheets, as people really save them."""
