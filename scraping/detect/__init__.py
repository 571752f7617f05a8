"""Works out a source file from the address of a course list."""
