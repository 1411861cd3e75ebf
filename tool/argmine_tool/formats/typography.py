"""Plain characters for what Word, PDF and HTML say by position or by font."""

import re

_RAISED = str.maketrans("0123456789+-−–=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ")
_LOWERED = str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
# Adobe's Symbol encoding from 0x20 and from 0xA1 on, and the Wingdings that Word's AutoCorrect and lists insert.
_SYMBOL = (
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
)
_FONTS = {
    "symbol": dict(enumerate(_SYMBOL[0], 0x20)) | dict(enumerate(_SYMBOL[1], 0xA1)),
    "wingdings": dict(zip(b" JKLl\xa7\xd8\xdf\xe0\xe7\xe8\xf3\xfb\xfc", " ☺😐☹●▪➢←→⇐⇒⇔✗✓", strict=True)),
}
UNKNOWN = "\ufffd"


def raised(text: str) -> str:
    """Spell a superscript so that it does not run into what it follows. The ending of an ordinal may.

    Examples
    --------
    >>> ["10" + raised(text) for text in ("6", "-3", "1.5", "k", "th")]
    ['10⁶', '10⁻³', '10^1.5', '10^k', '10th']
    """
    if re.fullmatch(r"[0-9+\-−–=(),\sni]*", text) and not re.search("[ni]{2}", text):
        return text.translate(_RAISED)
    return f"^{text}" if re.match(r"[-−+]?(\d|(?![eoaº°ª])[^\W\d]\b)", text) else text


def lowered(text: str) -> str:
    """Spell a subscript, as in CO₂."""
    return text.translate(_LOWERED)


def in_font(text: str, font: str) -> str:
    """Decode text in the Symbol or Wingdings font, whose codes stand as they are or moved to U+F000."""
    if (table := _FONTS.get(font.lower())) is None:
        return text
    return re.sub("[!-\xff\uf020-\uf0ff]", lambda code: table.get(ord(code[0]) & 0xFF, UNKNOWN), text)
