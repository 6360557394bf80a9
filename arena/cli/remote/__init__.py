"""Works against the server of `arena login`."""
