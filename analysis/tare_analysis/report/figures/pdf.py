"""A drawing as PDF, through matplotlib's renderer, which embeds the font."""

import io
import tempfile
import warnings
from collections.abc import Iterator, Sequence

import matplotlib
from fontTools import subset
from matplotlib.backends.backend_pdf import PdfFile, RendererPdf
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from tare_analysis.report.figures.drawing import FONT_SIZE, Drawing, Label
from tare_analysis.wording import one_line

# Publishers refuse Type 3 fonts, which are matplotlib's default.
SETTINGS = {"pdf.fonttype": 42, "pdf.use14corefonts": False, "pdf.compression": 6, "path.simplify": False}
UNUSED_TABLES = ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]


def cut_font(text: str, target: str) -> FontProperties:
    """Return matplotlib's own font with only these letters. Cutting it anew for each PDF takes most of the time."""
    options = subset.Options(glyph_names=True, notdef_outline=True, hinting=False, drop_tables=UNUSED_TABLES)
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=text)
    with subset.load_font(f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans.ttf", options) as font:
        subsetter.subset(font)
        font.save(target)
    return FontProperties(size=FONT_SIZE, fname=target)


def add_page(file: PdfFile, drawing: Drawing, font: FontProperties) -> None:
    width, height = drawing.width / 72, (drawing.bottom - drawing.top) / 72
    upright = Affine2D().scale(1, -1).translate(0, drawing.bottom)
    file.newPage(width, height)
    renderer = RendererPdf(file, 72, height, width)
    pen = renderer.new_gc()
    for shape in drawing.shapes:
        pen.set_foreground(shape.colour)
        if not isinstance(shape, Label):
            pen.set_linewidth(shape.width)
            pen.set_capstyle("butt" if shape.points[1:] else "round")
            renderer.draw_path(pen, Path([*shape.points, shape.points[-1]]), upright)
        elif text := one_line(shape.text):
            left = shape.anchor and shape.anchor * renderer.get_text_width_height_descent(text, font, False)[0]
            renderer.draw_text(pen, shape.x - left, drawing.bottom - shape.y, text, font, 0)
    renderer.finalize()


def render_pdfs(documents: Sequence[Sequence[Drawing]]) -> Iterator[bytes]:
    """Yield a PDF for each document, with a page for each of its drawings."""
    text = one_line(" ".join(drawing.text() for drawings in documents for drawing in drawings))
    with tempfile.NamedTemporaryFile() as cut, matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
        # A letter that the font lacks is drawn as a box.
        warnings.filterwarnings("ignore", "Glyph")
        font = cut_font(text, cut.name)
        for drawings in documents:
            file = PdfFile(data := io.BytesIO(), metadata={"Creator": "Tare", "CreationDate": None})
            for drawing in drawings:
                add_page(file, drawing, font)
            file.finalize()
            file.close()
            yield data.getvalue()
