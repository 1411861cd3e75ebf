import io
import zipfile

import pytest

from argmine.errors import InputError
from support import notes, read_one, zipped

pytestmark = pytest.mark.filterwarnings("ignore::argmine.errors.Notice")

TRANSITIONAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"
STYLES = """<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:styleId="Aside"><w:basedOn w:val="Secret"/></w:style>
<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>
<w:style w:styleId="Up"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>"""


def docx(body, namespace=TRANSITIONAL):
    def relationship(kind, target):
        return f'<Relationships><Relationship Type="{namespace}/{kind}" Target="{target}"/></Relationships>'

    names = f'xmlns:w="{namespace}" xmlns:mc="mc" xmlns:m="m"'
    parts = {
        "_rels/.rels": relationship("officeDocument", "/word/main.xml"),
        "word/_rels/main.xml.rels": relationship("styles", "styles2.xml"),
        "word/main.xml": f"<w:document {names}><w:body>{body}</w:body></w:document>",
        "word/styles2.xml": f"<w:styles {names}>{STYLES}</w:styles>",
    }
    return zipped(io.BytesIO(), parts).getvalue()


def r(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def p(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def row(text, properties=""):
    return f"<w:tr><w:trPr>{properties}</w:trPr><w:tc>{p(r(text))}</w:tc></w:tr>"


BOX = f"<w:txbxContent>{p(r('Box.'))}</w:txbxContent>"
BODIES = {
    "struck twice": (p(r("Go "), r("not ", "<w:dstrike/>"), r("now.")), "Go now."),
    "struck, but switched off": (
        p(r("Go ", '<w:strike w:val="0"/>'), r("now.", '<w:vanish w:val="false"/>')),
        "Go now.",
    ),
    "hidden by a style's base": (p(r("Go."), r(" Hush.", '<w:rStyle w:val="Aside"/>')), "Go."),
    "hidden by the paragraph's style": (
        p(r("Hush. "), r("Go.", '<w:vanish w:val="0"/>'), properties='<w:pStyle w:val="Secret"/>'),
        "Go.",
    ),
    "white on white": (p(r("Go."), r(" Hush.", '<w:color w:val="FFFFFF"/>')), "Go."),
    "white on a shade": (p(r("Go.", '<w:color w:val="FFFFFF"/>'), properties='<w:shd w:fill="000000"/>'), "Go."),
    "hidden only on the web": (p(r("Go.", "<w:webHidden/>"), properties='<w:pStyle w:val="Loop"/>'), "Go."),
    "struck before a tracked change": (p(r("Go.", "<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>")), "Go."),
    "raised by a style, in two runs": (p(r("10"), *(r(each, '<w:rStyle w:val="Up"/>') for each in "-3")), "10⁻³"),
    "an ordinal": (p(r("21"), r("st", '<w:vertAlign w:val="superscript"/>')), "21st"),
    "lowered": (p(r("CO"), r("2", '<w:vertAlign w:val="subscript"/>')), "CO₂"),
    "typed in Symbol": (p(r("a\uf0b3", '<w:rFonts w:ascii="Symbol"/>'), r("5")), "α≥5"),
    "an arrow in Wingdings": (p('<w:r><w:sym w:font="Wingdings" w:char="F0E0"/></w:r>'), "→"),
    "a simple field": (p(r("See "), f'<w:fldSimple w:instr="REF a">{r("Table 1")}</w:fldSimple>'), "See Table 1"),
    "a field in a field's code": (
        p(
            *map(field, ("begin", "begin", "separate")),
            r("inner"),
            *map(field, ("end", "separate")),
            r("Go."),
            field("end"),
        ),
        "Go.",
    ),
    "a deleted link": (p(r("Go."), f"<w:del><w:hyperlink>{r('Gone')}<w:r><w:tab/></w:r></w:hyperlink></w:del>"), "Go."),
    "a deleted row": (f"<w:tbl>{row('Gone', '<w:del/>')}{row('Go.')}</w:tbl>", "Go."),
    "a hidden paragraph mark": (p(r("Go "), properties="<w:rPr><w:vanish/></w:rPr>") + p(r("now.")), "Go now."),
    "a drop capital": (p(r("G"), properties='<w:framePr w:dropCap="drop"/>') + p(r("o.")), "Go."),
    "an empty form field": (
        p(r("Go."), f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{r('Click')}</w:sdtContent></w:sdt>"),
        "Go.",
    ),
    "a text box": (
        p(
            r("Go "),
            f"<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r>",
            r("now."),
        ),
        "Go now.\nBox.",
    ),
    "a footnote with its own mark": (
        p(r("Go."), '<w:r><w:footnoteReference w:customMarkFollows="1"/><w:t>*</w:t></w:r>'),
        "Go.",
    ),
}


@pytest.mark.parametrize("namespace", [TRANSITIONAL, STRICT], ids=["transitional", "strict"])
@pytest.mark.parametrize("name", BODIES)
def test_the_text_is_what_would_be_printed(tmp_path, name, namespace):
    body, text = BODIES[name]
    assert read_one(tmp_path, "a.docx", docx(body, namespace)).text == text


def test_what_is_left_out_is_counted(tmp_path):
    body = p(
        r("Go."),
        r("a b", "<w:vanish/>"),
        "<m:oMath><m:r><m:t>x</m:t></m:r></m:oMath>",
        '<w:r><w:sym w:font="Odd" w:char="F041"/></w:r>',
    )
    with notes() as told:
        assert read_one(tmp_path, "a.docx", docx(body)).text == "Go.\ufffd"
    assert [note.split(": ")[1] for note in told] == [
        "left out equations (1)",
        "left out words of hidden text (2)",
        "symbols that are not known, read as \ufffd (1)",
    ]


def test_another_office_file_is_refused(tmp_path):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", "<a/>")
    with pytest.raises(InputError, match="not a Word document"):
        read_one(tmp_path, "a.docx", content.getvalue())
