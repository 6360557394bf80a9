"""What lets a simulated deal give each seat a view."""
