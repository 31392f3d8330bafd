"""Looks at the machine that the runner is on. Nothing here changes it."""
