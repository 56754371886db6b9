"""What a page draws, and where, found without rendering it.

Boxes are in points from the top left corner of the page as it is displayed: cropped and turned.
"""

from __future__ import annotations

import math
from ctypes import byref, c_float, c_int, c_uint, c_ulong, create_string_buffer
from struct import Struct
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from workers.ocr.layout import Box
from workers.readers.pdf import bindings as c
from workers.readers.pdf.bindings import Handle

# Red, green, blue and opacity, each up to 255.
Colour = tuple[int, int, int, int]
CLEAR: Colour = (0, 0, 0, 0)

# In points. Type below this size cannot be read on paper, and a thinner shape is a rule.
_TINY = 2
_NO_WIDTH = 0.01
_STROKED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP)
_FILLED_AND_STROKED = (raw.FPDF_TEXTRENDERMODE_FILL_STROKE, raw.FPDF_TEXTRENDERMODE_FILL_STROKE_CLIP)
_RECTANGLE_SEGMENTS = 5
_CIRCLE_SEGMENTS = 14
# The colour that PDFium reports for a tiled pattern, whatever is in it.
_PATTERN = (191, 191, 191, 255)
# Beyond any page. PDFium's coordinates have 32 bits, and overflow to infinity or to no number at all.
_FAR = 1e9
# Quicker than slicing the arrays that PDFium fills.
_EDGES, _SHADE = Struct("4f").unpack, Struct("4I").unpack


class Matrix(NamedTuple):
    a: float
    b: float
    c: float
    d: float
    e: float
    f: float

    def then(self, other: Matrix) -> Matrix:
        a, b, c, d, e, f = self
        p, q, r, s, t, u = other
        return Matrix(a * p + b * r, a * q + b * s, c * p + d * r, c * q + d * s, e * p + f * r + t, e * q + f * s + u)

    def box(self, x0: float, y0: float, x1: float, y1: float) -> Box:
        a, b, c, d, e, f = self
        if b == c == 0:
            left, top, right, bottom = a * x0 + e, d * y1 + f, a * x1 + e, d * y0 + f
            if -_FAR < left <= right < _FAR and -_FAR < top <= bottom < _FAR:
                return Box(left, top, right, bottom)
        xs = (a * x0 + c * y0, a * x0 + c * y1, a * x1 + c * y0, a * x1 + c * y1)
        ys = (b * x0 + d * y0, b * x0 + d * y1, b * x1 + d * y0, b * x1 + d * y1)
        edges = min(xs) + e, min(ys) + f, max(xs) + e, max(ys) + f
        return Box(*[edge if -_FAR < edge < _FAR else -_FAR if edge < 0 else _FAR for edge in edges])


class Span(NamedTuple):
    """One text object: anything from a letter to a line."""

    handle: Handle
    # Its place in the order of drawing.
    order: int
    box: Box
    colour: Colour
    # Too small to read, off the page, or clipped away.
    out_of_sight: bool
    # Blended, masked, mostly clipped or in an optional layer: only rendering tells how it looks.
    uncertain: bool


class Shape(NamedTuple):
    """Something other than text that may lie under text, or over it."""

    order: int
    box: Box
    # None where it has many.
    colour: Colour | None
    # An opaque rectangle.
    solid: bool = False


class Picture(NamedTuple):
    handle: Handle
    order: int
    box: Box
    pixels: int
    # Pixels to a point.
    resolution: float


class _Context(NamedTuple):
    """What the objects of a form XObject take from those around it."""

    matrix: Matrix
    window: Box
    uncertain: bool = False


class Survey:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.frame = Box(0, 0, *page.get_size())
        self.matrix = _display_matrix(page)
        self.spans: list[Span] = []
        self.shapes: list[Shape] = []
        self.pictures: list[Picture] = []
        # Filled outlines that could be letters, each with its number of segments.
        self.curves: list[tuple[Box, int]] = []
        self.objects = 0

        self._tiny = _TINY * min(1, max(self.frame) / 600)
        self._edges, self._shade = (c_float * 4)(), (c_uint * 4)()
        self._edge_outputs, self._shade_outputs = c.outputs(self._edges), c.outputs(self._shade)
        self._clips: dict[tuple[int | None, Box], Box] = {}
        self._optional_marks: dict[int | None, bool] = {}
        count = raw.FPDFPage_CountObjects(page)
        self._visit(c.handle_of(page.raw), c.page_object, count, _Context(self.matrix, self.frame))

    def _visit(self, parent: Handle, child: Any, count: int, context: _Context) -> None:
        for index in range(count):
            handle = child(parent, index)
            self.objects += 1
            kind = c.object_type(handle)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.spans.append(self._span(handle, context))
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                self._add_form(handle, context)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                self._add_path(handle, context)
            else:
                self._add_picture(handle, context, kind == raw.FPDF_PAGEOBJ_IMAGE)

    def _box(self, handle: Handle, context: _Context) -> Box:
        c.bounds(handle, *self._edge_outputs)
        return context.matrix.box(*_EDGES(self._edges))

    def _span(self, handle: Handle, context: _Context) -> Span:
        box, mode = self._box(handle, context), c.render_mode(handle)
        if self._edges[2] - self._edges[0] < _NO_WIDTH:
            box = self._widen(handle, mode, context) or box
        colour = self._colour(handle, c.stroke_colour if mode in _STROKED else c.fill_colour)
        uncertain = context.uncertain or c.has_transparency(handle) or colour == _PATTERN
        uncertain = uncertain or (c.mark_count(handle) > 0 and self._is_optional(handle))
        if mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            colour = CLEAR
        elif mode in _FILLED_AND_STROKED and (stroke := self._colour(handle, c.stroke_colour)) != colour:
            colour, uncertain = max(colour, stroke, key=lambda colour: colour[3]), True
        elif mode == raw.FPDF_TEXTRENDERMODE_CLIP:
            colour, uncertain = (0, 0, 0, 255), True

        left, top, right, bottom = box
        window = self._window(handle, context)
        out_of_sight = False
        if left < window.left or top < window.top or right > window.right or bottom > window.bottom:
            out_of_sight = not (window.area and box.meets(window))
            uncertain = uncertain or box.share_in(window) < 0.5
        # A box that is large both ways may yet hold tiny type, on a slant.
        thickness = min(right - left, bottom - top)
        if not self._tiny <= thickness < 16:
            out_of_sight = out_of_sight or self._is_tiny(handle, box, context)
        return Span(handle, self.objects, box, colour, out_of_sight, uncertain)

    def _widen(self, handle: Handle, mode: int, context: _Context) -> Box | None:
        """PDFium's text leaves out a span without width, such as one ideograph in a font that this machine lacks.

        Measured as if it were stroked, the span is as wide as the pen.
        """
        if mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE and c.is_embedded(c.font(handle)):
            return None
        c.set_render_mode(handle, raw.FPDF_TEXTRENDERMODE_STROKE)
        c.set_matrix(handle, (c_float * 6)(*_matrix_of(handle)))
        c.set_render_mode(handle, mode)
        return self._box(handle, context)

    def _is_tiny(self, handle: Handle, box: Box, context: _Context) -> bool:
        size = c_float()
        c.font_size(handle, byref(size))
        a, b, c_, d, _, _ = _matrix_of(handle).then(context.matrix)
        along, up = math.hypot(a, b), math.hypot(c_, d)
        if abs(size.value) * min(up, 4 * along) >= self._tiny:
            return False
        # The nominal size of a Type 3 font means nothing, so level text must also measure small.
        if b == 0 or a == 0:
            return along < up / 8 or (box.height if b == 0 else box.width) < 1.25 * self._tiny
        return True

    def _add_path(self, handle: Handle, context: _Context) -> None:
        box = self._box(handle, context)
        if box.right - box.left < self._tiny or box.bottom - box.top < self._tiny:
            return
        filled, stroked, width = c_int(), c_int(), c_float()
        c.draw_mode(handle, byref(filled), byref(stroked))
        if not filled.value:
            c.stroke_width(handle, byref(width))
            if width.value >= 2 * self._tiny:
                self.shapes.append(Shape(self.objects, box, self._colour(handle, c.stroke_colour)))
            return
        segments = c.segment_count(handle)
        box = box.within(self._window(handle, context))
        if not box.area:
            return
        solid = segments == _RECTANGLE_SEGMENTS and not (context.uncertain or c.has_transparency(handle))
        colour = self._colour(handle, c.fill_colour)
        self.shapes.append(Shape(self.objects, box, None if colour == _PATTERN else colour, solid))
        if segments > _CIRCLE_SEGMENTS:
            self.curves.append((box, segments))

    def _add_picture(self, handle: Handle, context: _Context, is_image: bool) -> None:
        box = self._box(handle, context)
        shown = box.within(self._window(handle, context))
        if not shown.area:
            return
        self.shapes.append(Shape(self.objects, shown, None))
        if is_image:
            size = (c_uint * 2)()
            c.pixel_size(handle, *c.outputs(size))
            pixels = size[0] * size[1]
            self.pictures.append(Picture(handle, self.objects, shown, pixels, math.sqrt(pixels / box.area)))

    def _add_form(self, handle: Handle, context: _Context) -> None:
        # Text in a form may inherit its colour and opacity, and PDFium then reports plain black.
        *shade, opacity = self._colour(handle, c.fill_colour)
        uncertain = context.uncertain or opacity < 255 or min(shade) > 200 or self._is_optional(handle)
        inner = _Context(_matrix_of(handle).then(context.matrix), self._window(handle, context), uncertain)
        self._visit(handle, c.form_object, c.form_size(handle), inner)

    def _colour(self, handle: Handle, getter: Any) -> Colour:
        if not getter(handle, *self._shade_outputs):
            return 0, 0, 0, 255
        return _SHADE(self._shade)

    def _window(self, handle: Handle, context: _Context) -> Box:
        """The rectangle outside which nothing of this object shows."""
        window, clip = context.window, c.clip(handle)
        if (count := c.clip_path_count(clip)) <= 0:
            return window
        for path in range(count):
            # Objects share their clipping paths, so the address of a first segment names one.
            key = c.clip_segment(clip, path, 0).value, window
            if key not in self._clips:
                self._clips[key] = window.within(context.matrix.box(*_clip_edges(clip, path)))
            window = self._clips[key]
        return window

    def _is_optional(self, handle: Handle) -> bool:
        for index in range(c.mark_count(handle)):
            mark = c.mark(handle, c_ulong(index))
            if mark.value not in self._optional_marks:
                name = create_string_buffer(6)
                c.mark_name(mark, name, c_ulong(len(name)), byref(c_ulong()))
                self._optional_marks[mark.value] = name.raw == "OC\0".encode("utf-16-le")
            if self._optional_marks[mark.value]:
                return True
        return False


def _clip_edges(clip: Handle, path: int) -> Box:
    point = (c_float * 2)()
    outputs, xs, ys = c.outputs(point), [], []
    for index in range(c.clip_segment_count(clip, path)):
        c.segment_point(c.clip_segment(clip, path, index), *outputs)
        xs.append(point[0])
        ys.append(point[1])
    return Box(min(xs), min(ys), max(xs), max(ys)) if xs else Box(0, 0, 0, 0)


def _matrix_of(handle: Handle) -> Matrix:
    values = (c_float * 6)()
    c.matrix(handle, values)
    return Matrix(*values[:])


def _display_matrix(page: pdfium.PdfPage) -> Matrix:
    left, bottom, right, top = page.get_bbox()
    return {
        0: Matrix(1, 0, 0, -1, -left, top),
        90: Matrix(0, 1, 1, 0, -bottom, -left),
        180: Matrix(-1, 0, 0, 1, right, -bottom),
        270: Matrix(0, -1, -1, 0, top, right),
    }[page.get_rotation()]
