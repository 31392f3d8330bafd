"""What runs on a machine that is reached over SSH. tare_cli.ssh starts it."""
