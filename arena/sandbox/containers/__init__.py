"""Runs bots in Docker containers."""
