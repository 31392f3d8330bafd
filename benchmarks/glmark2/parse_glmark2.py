"""glmark2's text."""

import re
from statistics import fmean

from tare_runner.parsers import NUMBER, Metrics, ParseError, only_match

ON_GPU = "tare: drawing on a GPU"
SOFTWARE = re.compile("llvmpipe|softpipe|swrast|software", re.IGNORECASE)


def find_renderer(text: str) -> str:
    if not (names := re.findall(r"GL_RENDERER: *(.+)", text)):
        raise ParseError("glmark2 did not name its renderer")
    return str(names[-1])


def parse(text: str) -> Metrics:
    if failed := re.search(r"^.*(Validation: Failure|Set up failed|Error: ).*", text, re.MULTILINE):
        raise ParseError(f"glmark2 failed: {failed[0].strip()}")
    # A rule closes the score, so a number that was cut short does not count.
    if not (score := only_match(rf"glmark2 Score: {NUMBER}\n=", text)):
        raise ParseError("glmark2 did not finish: there is no score")
    renderer = find_renderer(text)
    if ON_GPU in text and SOFTWARE.search(renderer):
        raise ParseError(f"no driver could draw on the GPU, and {renderer} drew in software. Leave gpus=all out")
    # The score is this mean, cut to a whole number: too coarse for a slow machine.
    rates = [1000 / float(time) for time in re.findall(rf"FrameTime: {NUMBER} ms", text)]
    return {"score": float(score[1]), "fps": fmean(rates)}


def warnings(text: str) -> list[str]:
    if re.search(r"^\[.*: Unsupported$", text, re.MULTILINE):
        return ["the renderer does not support some of glmark2's scenes, which the score leaves out"]
    return []


def details(text: str) -> dict[str, str]:
    renderer = find_renderer(text)
    proof = f"{text.count(' FPS: ')} scenes drawn, {text.count('Validation: Success')} checked against its reference"
    return {"renderer": renderer, "proof": proof} | ({"drawn": "on a GPU"} if ON_GPU in text else {})
