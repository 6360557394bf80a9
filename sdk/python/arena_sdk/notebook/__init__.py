"""What a notebook shows for the SDK's values. This imports nothing else of the SDK."""
