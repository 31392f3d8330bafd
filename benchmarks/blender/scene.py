"""Inside Blender: builds a room of desks, and renders a fixed number of samples for each pixel."""

import hashlib
import itertools
import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import bpy

Vector = tuple[float, float, float]


def material(colour: Vector, **inputs: float) -> Any:
    made = bpy.data.materials.new("material")
    made.use_nodes = True
    for name, value in [("Base Color", (*colour, 1)), *inputs.items()]:
        made.node_tree.nodes["Principled BSDF"].inputs[name].default_value = value
    return made


def place(add: Any, surface: Any, location: Vector, scale: Vector) -> None:
    add(location=location, scale=scale)
    bpy.context.object.data.materials.append(surface)


def furnish() -> None:
    box, ball = bpy.ops.mesh.primitive_cube_add, bpy.ops.mesh.primitive_uv_sphere_add
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    wood = material((0.4, 0.2, 0.08), Roughness=0.3)
    ornaments = itertools.cycle(
        [
            material((1, 1, 1), Transmission=1, Roughness=0),
            material((0.9, 0.7, 0.3), Metallic=1),
            material((0.1, 0.2, 0.7)),
        ]
    )
    place(box, material((0.7, 0.7, 0.65)), (0, 0, 3), (9, 9, 3))
    for x, y in itertools.product(range(-3, 4, 2), repeat=2):
        place(box, wood, (x, y, 0.75), (0.7, 0.4, 0.04))
        for side in (-0.6, 0.6):
            place(box, wood, (x + side, y, 0.36), (0.04, 0.35, 0.36))
        place(ball, next(ornaments), (x, y, 1.1), (0.3, 0.3, 0.3))
    bpy.data.objects["Light"].location = (2, 1, 5)


def main() -> None:
    width, samples = map(int, sys.argv[sys.argv.index("--") + 1 :])
    furnish()
    scene, picture = bpy.context.scene, Path("picture.tga").resolve()
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = width, width * 9 // 16
    scene.render.image_settings.file_format, scene.render.image_settings.color_mode = "TARGA_RAW", "RGB"
    scene.cycles.samples = samples
    # Either would make the work depend on the picture so far.
    scene.cycles.use_adaptive_sampling = scene.cycles.use_denoising = False

    start = time.monotonic()
    bpy.ops.render.render()
    seconds = time.monotonic() - start

    bpy.data.images["Render Result"].save_render(str(picture))
    pixels = picture.read_bytes()[18:]
    # A lit room is neither black nor flat.
    correct = len(pixels) == 3 * width * scene.render.resolution_y and statistics.pstdev(pixels[::7]) > 5
    proof = f"{len(pixels) // 3} pixels of {samples} samples, SHA-256 {hashlib.sha256(pixels).hexdigest()[:16]}"
    print(json.dumps({"seconds": seconds, "correct": correct, "proof": proof}))


main()
