"""Measures other machines over SSH. tare_runner.remote is what runs on them."""
