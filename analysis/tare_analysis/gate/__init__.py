"""`tare compare`: whether a new run has lost performance against an old one."""
