"""Replaying a log's own stories under a fitted spread, and who caused each adoption."""
