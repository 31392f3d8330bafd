"""What the report says and shows of a sweep."""
