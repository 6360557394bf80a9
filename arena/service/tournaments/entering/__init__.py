"""How files and uploads become entries, and whose each is."""
