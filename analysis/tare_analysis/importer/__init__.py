"""`tare import`: a result folder from a table of measurements that were made elsewhere."""
