"""A drawing as PDF, through matplotlib's renderer, which embeds the font."""

import functools
import io
import warnings
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.backends.backend_pdf import PdfFile, RendererPdf
from matplotlib.colors import to_rgb
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path as Outline
from matplotlib.transforms import Affine2D

from tare_analysis.report.figures.drawing import FONT_SIZE, Box, Dot, Drawing, Label, Line
from tare_analysis.wording import one_line

SETTINGS = {"pdf.fonttype": 3, "pdf.use14corefonts": False, "pdf.compression": 6, "path.simplify": False}


@functools.cache
def font(bold: bool) -> FontProperties:
    """By file where matplotlib brings its own, so that the fonts of the machine cannot change the bytes."""
    own = Path(matplotlib.get_data_path(), "fonts/ttf", "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    where: dict[str, Any] = (
        {"fname": str(own)} if own.exists() else {"family": ["DejaVu Sans"], "weight": "bold" if bold else "normal"}
    )
    return FontProperties(size=FONT_SIZE, **where)


def outline(shape: Line | Box | Dot) -> Outline:
    if isinstance(shape, Line):
        return Outline(shape.points)
    if isinstance(shape, Dot):
        return Outline.circle((shape.x, shape.y), shape.radius)
    return Outline(
        [(shape.left, shape.top), (shape.right, shape.top), (shape.right, shape.bottom), (shape.left, shape.bottom)]
    )


def add_page(file: PdfFile, drawing: Drawing) -> None:
    width, height = drawing.width / 72, drawing.height / 72
    upright = Affine2D().scale(1, -1).translate(0, drawing.height)
    file.newPage(width, height)
    renderer = RendererPdf(file, 72, height, width)
    pen = renderer.new_gc()
    for shape in drawing.shapes:
        pen.set_foreground(shape.colour)
        pen.set_linewidth(shape.width if isinstance(shape, Line) else 0)
        if isinstance(shape, Label):
            text, face = one_line(shape.text), font(shape.bold)
            left = shape.anchor and shape.anchor * renderer.get_text_width_height_descent(text, face, False)[0]
            renderer.draw_text(pen, shape.x - left, drawing.height - shape.y, text, face, 0)
        else:
            renderer.draw_path(pen, outline(shape), upright, None if isinstance(shape, Line) else to_rgb(shape.colour))
    renderer.finalize()


def pdf(*drawings: Drawing) -> bytes:
    data = io.BytesIO()
    with matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
        # A letter that the font lacks is drawn as a box.
        warnings.filterwarnings("ignore", "Glyph")
        file = PdfFile(data, metadata={"Creator": "Tare", "CreationDate": None})
        for drawing in drawings:
            add_page(file, drawing)
        file.finalize()
        file.close()
    return data.getvalue()
