"""The report of a run: its page, its exported tables and figures, and its summary on the terminal."""
