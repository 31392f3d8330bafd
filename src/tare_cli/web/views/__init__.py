"""The addresses of the page, by the task that they serve."""
