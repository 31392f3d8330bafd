"""Turns the flags, an earlier run and a study into a Request, in that order of precedence."""
