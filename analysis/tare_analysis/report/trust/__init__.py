"""The checks behind the heading "Can this run be trusted?"."""
