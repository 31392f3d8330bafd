"""A drawing as PDF, through matplotlib's renderer, which embeds the font."""

import io
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import matplotlib
from fontTools import subset
from fontTools.ttLib import TTFont
from matplotlib.backends.backend_pdf import PdfFile, RendererPdf
from matplotlib.colors import to_rgb
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.path import Path as Outline
from matplotlib.transforms import Affine2D

from tare_analysis.report.figures.drawing import FONT_SIZE, Box, Dot, Drawing, Label, Line
from tare_analysis.wording import one_line

# Publishers refuse Type 3 fonts, which are matplotlib's default.
SETTINGS = {"pdf.fonttype": 42, "pdf.use14corefonts": False, "pdf.compression": 6, "path.simplify": False}
UNUSED_TABLES = ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]
# The regular font, and under True the bold one.
Fonts = dict[bool, FontProperties]


def find_font(bold: bool) -> Path:
    """Prefer matplotlib's own file, so that the fonts of the machine cannot change the bytes."""
    own = Path(matplotlib.get_data_path(), "fonts/ttf", "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    wanted = FontProperties(family=["DejaVu Sans"], weight="bold" if bold else "normal")
    return own if own.exists() else Path(findfont(wanted))


def cut_font(bold: bool, text: str, folder: Path) -> FontProperties:
    """Return the font with only these letters. Cutting the whole font anew for each PDF takes most of its time."""
    subsetter = subset.Subsetter(
        subset.Options(
            glyph_names=True, notdef_outline=True, layout_features=[], hinting=False, drop_tables=UNUSED_TABLES
        )
    )
    subsetter.populate(text=text)
    target = folder / f"{bold}.ttf"
    with TTFont(find_font(bold), recalcTimestamp=False) as font:
        subsetter.subset(font)
        font.save(target)
    return FontProperties(size=FONT_SIZE, fname=str(target))


def outline(shape: Line | Box | Dot) -> Outline:
    if isinstance(shape, Line):
        return Outline(shape.points)
    if isinstance(shape, Dot):
        return Outline.circle((shape.x, shape.y), shape.radius)
    return Outline(
        [(shape.left, shape.top), (shape.right, shape.top), (shape.right, shape.bottom), (shape.left, shape.bottom)]
    )


def add_page(file: PdfFile, drawing: Drawing, fonts: Fonts) -> None:
    width, height = drawing.width / 72, drawing.height / 72
    upright = Affine2D().scale(1, -1).translate(0, drawing.height)
    file.newPage(width, height)
    renderer = RendererPdf(file, 72, height, width)
    pen = renderer.new_gc()
    for shape in drawing.shapes:
        pen.set_foreground(shape.colour)
        pen.set_linewidth(shape.width if isinstance(shape, Line) else 0)
        if isinstance(shape, Label):
            text, face = one_line(shape.text), fonts[shape.bold]
            left = shape.anchor and shape.anchor * renderer.get_text_width_height_descent(text, face, False)[0]
            renderer.draw_text(pen, shape.x - left, drawing.height - shape.y, text, face, 0)
        else:
            renderer.draw_path(pen, outline(shape), upright, None if isinstance(shape, Line) else to_rgb(shape.colour))
    renderer.finalize()


def render_pdf(drawings: Sequence[Drawing], fonts: Fonts) -> bytes:
    data = io.BytesIO()
    with matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
        # A letter that the font lacks is drawn as a box.
        warnings.filterwarnings("ignore", "Glyph")
        file = PdfFile(data, metadata={"Creator": "Tare", "CreationDate": None})
        for drawing in drawings:
            add_page(file, drawing, fonts)
        file.finalize()
        file.close()
    return data.getvalue()


def render_pdfs(documents: Sequence[Sequence[Drawing]]) -> list[bytes]:
    """Return a PDF for each document, with a page for each of its drawings."""
    if not documents:
        return []
    text = one_line(" ".join(drawing.text() for drawings in documents for drawing in drawings))
    with tempfile.TemporaryDirectory() as folder:
        fonts = {bold: cut_font(bold, text, Path(folder)) for bold in (False, True)}
        return [render_pdf(drawings, fonts) for drawings in documents]
