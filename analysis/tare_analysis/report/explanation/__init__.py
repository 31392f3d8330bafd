"""What the report of `tare explain` says beyond that of an ordinary run."""
