"""Measuring other machines over SSH. The folder `remote` holds what runs on them."""
