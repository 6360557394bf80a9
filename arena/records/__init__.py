"""Plain values that cross layers and machines."""
