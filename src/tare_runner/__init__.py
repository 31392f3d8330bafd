"""Starts platforms, measures them and writes the journal, with only the standard library."""
