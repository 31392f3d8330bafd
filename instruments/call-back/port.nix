# The port that `network=published` publishes. It is iperf3's own.
5201
