"""Holds 100 MiB, and shares it with four workers that leave the session and change their user."""

import os
import time

shared = b"x" * (100 << 20)
for _ in range(4):
    if not os.fork():
        os.setsid()
        os.setuid(1000)
        time.sleep(1000)
time.sleep(0.5)
print("ready", flush=True)
time.sleep(1000)
