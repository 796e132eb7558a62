"""Files: written whole or not at all, versioned, and known by their content."""
