"""A scene as PNG or PDF. matplotlib brings its own font, so the system needs none."""

import io
import warnings
from contextlib import suppress

from symmdp.errors import listed, note
from symmdp.pictures.scene import WHITE, Scene, Words

_FONT = "DejaVu Sans"
_DPI, _MOST_PIXELS = 200, 6000


def painted(scene: Scene, kind: str) -> bytes:
    from matplotlib import style
    from matplotlib.figure import Figure
    from matplotlib.patches import PathPatch, Polygon
    from matplotlib.path import Path

    fonts = _fonts({c for mark in scene.marks if isinstance(mark, Words) for c in mark.text})
    # The user's own settings might send names through TeX, or crop the page.
    with style.context(["default", {"font.family": fonts}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((scene.width / 72, scene.height / 72), facecolor=WHITE)
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, scene.width), ylim=(scene.height, 0))
        axes.set_axis_off()
        for mark in scene.marks:
            if isinstance(mark, Words):
                axes.text(
                    mark.baseline.real,
                    mark.baseline.imag,
                    mark.text,
                    size=mark.size,
                    color=mark.colour,
                    weight="bold" if mark.bold else "normal",
                    ha="center",
                    parse_math=False,
                )
                continue
            points = [(z.real, z.imag) for z in mark.points]
            codes = [Path.MOVETO, *[Path.CURVE4] * (len(points) - 1)]
            patch = PathPatch(Path(points, codes)) if mark.curved else Polygon(points)
            patch.set(facecolor=mark.fill, edgecolor=mark.stroke, linewidth=mark.weight)
            axes.add_artist(patch)
        dpi = min(_DPI, _MOST_PIXELS * 72 / max(scene.width, scene.height))
        undated = {"CreationDate": None} if kind == "pdf" else None
        figure.savefig(data := io.BytesIO(), format=kind, dpi=dpi, metadata=undated)
    return data.getvalue()


def _fonts(characters: set[str]) -> list[str]:
    """The bundled font, then installed ones for the characters that it lacks."""
    from matplotlib import font_manager as fonts

    def lacking(path: str) -> set[str]:
        font = fonts.get_font(path)
        return {c for c in characters if not font.get_char_index(ord(c))}

    found, characters = [_FONT], lacking(fonts.findfont(_FONT))
    for path in sorted(fonts.findSystemFonts(), key=lambda x: (len(x), x)) if characters else ():
        with suppress(OSError, RuntimeError, ValueError):  # a font that cannot be read or scaled
            if (rest := lacking(path)) != characters and "LastResort" not in path:
                fonts.fontManager.addfont(path)
                found.append(fonts.get_font(path).family_name)
                characters = rest
        if not characters:
            break
    if characters:
        note(
            f"No installed font has {listed(sorted(characters))}, so the picture has boxes there. "
            "Install a font that has them, or save it as SVG."
        )
    return found
