"""Runs the referee in a container beside the bots, where the engine shares nothing with the arena."""
