"""Builds and checks the image of a bot that brings its own, as a Dockerfile or an archive."""
