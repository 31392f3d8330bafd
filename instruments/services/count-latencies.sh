#!/bin/sh
# Usage: count-latencies LOG...
# The logs of h2load and pgbench have each request's microseconds in their third column.
# Prints each latency to three digits, with how often it occurred.
awk '{ counts[sprintf("%.3g", $3)]++ } END { for (latency in counts) print "latency:", latency, counts[latency] }' "$@"
