"""Assignments: what is due, hand-ins, grading, and the release of marks."""
