"""Bots and their versions: uploading, validating and entering them."""
