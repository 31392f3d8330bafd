"""A command, image or application of the user's own, from its flags to its pinned bytes."""
