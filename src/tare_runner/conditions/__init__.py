"""What surrounds each measurement: tuning, cooling down, and a competing neighbour."""
