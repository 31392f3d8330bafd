#!/bin/sh
# Usage: hold-output COMMAND...
# Passes the command's output on only once it has ended. An engine that relays each of ping's lines as it comes makes
# the next round trip about a tenth longer, and that is no cost of the network.
"$@" >output 2>&1
status=$?
cat output
exit $status
