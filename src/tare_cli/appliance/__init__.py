"""What a host image runs by itself, with nobody at its keyboard."""
