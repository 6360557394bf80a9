"""What the SDK and the arena both use."""
