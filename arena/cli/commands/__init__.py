"""One module for each command. `arena.cli.main` lists them."""
