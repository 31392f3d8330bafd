"""The JSON of kernel-build.sh. Only a whole kernel counts as one."""

from tare_runner.parsers import Metrics, proof, proven

details = proof


def parse(text: str) -> Metrics:
    found = proven(text)
    seconds = found["nanoseconds"] / 1e9
    return {"objects": found["objects"] / seconds} | (
        {"kernels": 3600 / seconds} if found["target"] == "vmlinux" else {}
    )
