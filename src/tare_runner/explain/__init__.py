"""The steps that `tare explain` adds to a run: the survey of mechanisms, the remedies, and the counting."""
