"""Games that a person plays in the browser against sandboxed bots. They live in the server's memory."""
