"""The private namespaces in which a platform starts, and the conversation with the agent inside them."""
