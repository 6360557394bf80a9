"""Guessing the hidden hands: what a seat knows of them, and drawing hands that agree with it."""
