"""Tables for running the server."""
