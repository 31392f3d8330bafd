"""The JSON of scene.py, among Blender's own lines."""

from tare_runner.parsers import Metrics, proof, proven

details = proof


def parse(text: str) -> Metrics:
    found = proven(text)
    return {"time": found["seconds"]}
