"""A private single-node Kubernetes. `main` runs on the machine, and `init` in the namespaces that it makes."""
