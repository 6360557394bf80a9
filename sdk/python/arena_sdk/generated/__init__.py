"""Written by `python proto/generate.py` from the files in proto/. Do not edit."""
