"""The CPU time that watching takes, in a real run. The sampler records its own, by the clock of its threads."""

import sys

from runs import run_tare

# Short benchmarks are the dearest, since each has a reading at both ends. Docker has the most processes.
DEFAULT = ["--benchmarks=sysbench-cpu,iperf3-send,ping,startup", "--platforms=podman,docker,nspawn", "--rounds=2"]

if __name__ == "__main__":
    samples = run_tare(*DEFAULT, *sys.argv[1:]).results.measurements
    for platform in dict.fromkeys(sample.case for sample in samples):
        usages = [sample.usage for sample in samples if sample.case == platform and sample.usage]
        cost, seconds = sum(usage.cost for usage in usages), sum(usage.seconds for usage in usages)
        print(f"{platform}: {cost * 1000:.0f} ms in {seconds:.1f} s, {cost / seconds:.2%} of a core")
