"""Each figure over many runs, its steps and slides, and what else changed when it did."""
