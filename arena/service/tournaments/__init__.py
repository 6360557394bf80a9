"""Tournaments: a fixed field, played to an end in one format."""
