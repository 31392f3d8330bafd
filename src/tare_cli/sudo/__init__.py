"""Lets a user at a terminal measure as root, while the building and the report stay their own."""
