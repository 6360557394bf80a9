"""Keeping an arena: backups, retention, health and metrics."""
