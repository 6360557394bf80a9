"""Reads the arena's state for the commands and the site, and changes nothing."""
