"""Tournament formats: each says what is played next, and who is ahead, from the results so far."""
