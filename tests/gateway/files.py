"""Files as people's programs save them."""

from base64 import b64encode
from datetime import datetime
from io import BytesIO

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="  # noqa: E501
_PDF = b"""%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 3000 200]/Contents 4 0 R
  /Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length %d>> stream
%b
endstream endobj
trailer <</Root 1 0 R>>
startxref
0
%%%%EOF"""


def attached(name, data, **fields):
    return {"name": name, "data": b64encode(data).decode(), **fields}


def pdf(text):
    page = b"BT /F1 12 Tf 20 100 Td (%b) Tj ET" % text.encode()
    return _PDF % (len(page), page)


def docx(text):
    from docx import Document

    document = Document()
    document.add_heading("Returns")
    document.add_paragraph(text)
    for cell, content in zip(document.add_table(1, 2).rows[0].cells, ("Days", "30"), strict=True):
        cell.text = content
    return _saved(document)


def docx_from_a_template():
    """A German Word's heading, a content control, and a text box."""
    from docx import Document
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    document = Document()
    document.styles["Heading 2"].style_id = "berschrift2"
    document.add_heading("Fristen", 2)
    names = f'{nsdecls("w")} xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    line = "<w:p><w:r><w:t>{}</w:t></w:r></w:p>".format
    box = f"<w:txbxContent>{line('Boxed')}</w:txbxContent>"
    twice = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    for xml in (
        f"<w:sdt {names}><w:sdtContent>{line('45 days')}</w:sdtContent></w:sdt>",
        f"<w:p {names}><w:r><mc:AlternateContent>{twice}</mc:AlternateContent></w:r></w:p>",
    ):
        document.element.body.sectPr.addprevious(parse_xml(xml))
    return _saved(document)


def xlsx(text):
    from openpyxl import Workbook

    book = Workbook()
    book.active.title = "May"
    book.active.append([text, datetime(2026, 5, 4), None, 0.1 + 0.2, 10452])
    book.create_sheet("June")["B1048576"] = "last"
    return _saved(book)


def _saved(document):
    data = BytesIO()
    document.save(data)
    return data.getvalue()
