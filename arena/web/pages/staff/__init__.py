"""The pages under Organise."""
