"""The database and the files that an arena keeps."""
