"""Signing in without a password of the arena's own."""
