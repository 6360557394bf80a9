"""`arena worker`: builds and matches for a server on another host."""
