"""The site, its API and the replay viewer."""
