"""The server's side of running builds and matches on other hosts."""
