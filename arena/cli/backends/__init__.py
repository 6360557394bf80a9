"""Where a command does its work: on this machine, or on a server."""
