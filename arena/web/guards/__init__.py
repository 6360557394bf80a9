"""What decides whether a request is served at all."""
