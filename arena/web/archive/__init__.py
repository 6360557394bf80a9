"""Copies the site, as a stranger sees it, to files that need no server."""
