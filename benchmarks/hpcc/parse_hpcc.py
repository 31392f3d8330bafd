"""The summary at the end of hpccoutf.txt, under HPCC's own names."""

import re

from tare_runner.parsers import NUMBER, Metrics, ParseError, only_match

SCORES = r"^(HPL_Tflops|\w+_Gflops|\w+_GUPs|\w+STREAM_(?:Copy|Scale|Add|Triad)|PTRANS_GBs)"


def summary(text: str) -> str:
    if not (found := only_match(r"^Begin of Summary section\.\n((?s:.*?))^End of Summary section\.", text)):
        raise ParseError("HPCC did not finish: there is no whole summary")
    return found[1]


def parse(text: str) -> Metrics:
    if "Success=1" not in summary(text).splitlines() or re.search(r"\bFAILED\b", text):
        raise ParseError("HPCC's own checks of its results failed")
    # A test that was left out scores -1, which does not match.
    return {name: float(value) for name, value in re.findall(rf"{SCORES}={NUMBER}$", summary(text), re.MULTILINE)}


def details(text: str) -> dict[str, str]:
    residual = re.findall(r"^HPL_RnormI=(.*)", summary(text), re.MULTILINE)
    return {"proof": f"HPL's residual {residual[0]}"} if residual else {}
