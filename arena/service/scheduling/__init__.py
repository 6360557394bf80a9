"""Decides what is played next, and records and rates what comes of it."""
