"""What authors do on their own machine: start, try and compare bots."""
