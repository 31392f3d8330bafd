"""The web page of `tare serve`. It starts the same commands that a user types, and reads the same result folders."""
