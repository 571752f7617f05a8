"""Getting pages: politely, within limits, and only from where a source may go."""
