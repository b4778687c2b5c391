"""Between plain text and the LaTeX of BibTeX's values."""

import functools
import re
from collections.abc import Callable

_ESCAPES = {sign: f"\\{sign}" for sign in "&%#_$"}
_ESCAPES |= {"\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}"}


def from_latex(value: str) -> str:
    """Databases leave % and & unescaped, and mean them as they stand."""
    if not re.search(r"[\\{]", value):
        return value
    value = re.sub(r"(?<!\\)[%&#]", r"\\\g<0>", value).replace("textbraceleft", "{").replace("textbraceright", "}")
    return " ".join(_decoder()(value).split())


def to_latex(text: str) -> str:
    """Other characters stay as they are, in UTF-8."""
    return text.translate(str.maketrans(_ESCAPES))


@functools.cache
def _decoder() -> Callable[[str], str]:
    from pylatexenc.latex2text import LatexNodes2Text

    convert: Callable[[str], str] = LatexNodes2Text().latex_to_text
    return convert
