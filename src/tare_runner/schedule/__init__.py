"""Decides what is measured when, and carries that out round by round."""
