"""Tables of their own, such as a fee schedule, that are joined to a source's listings. Nothing here fetches."""
