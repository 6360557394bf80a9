"""Turns a submission into something runnable, and runs it."""
