"""Where builds and matches run."""
