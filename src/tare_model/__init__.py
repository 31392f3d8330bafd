"""Tare's data model: what was asked for, what can run, and what was measured.

It uses the standard library alone, starts no process and never looks at the machine that it runs on.
"""
