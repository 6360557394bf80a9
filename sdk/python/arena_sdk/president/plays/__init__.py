"""The families of plays: which cards go together, and what beats what."""
