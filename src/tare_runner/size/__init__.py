"""`tare size`: searches for the smallest limits, or the highest rate, that hold a target."""
