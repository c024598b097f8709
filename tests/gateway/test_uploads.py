"""Files as people save them, and what the gateway is given for each."""

import json
from base64 import b64decode, encodebytes

import pytest

from frontdesk import DeskError
from frontdesk.core import attachments
from frontdesk.gateway import uploads
from tests.gateway.files import attached, docx, docx_from_a_template, pdf, xlsx


def file(name, data):
    given = attachments.AttachmentInput.model_validate(attached(name, data))
    return attachments.decode([given], attachments.FileLimits())[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Zoë", "cp1252"),
        ("item,price\r\nCafé crème,€4.50\r\n", "cp1252"),
        ("produto;preço\nPão;3\n", "cp1252"),
        pytest.param("1,abc\n" * 90_000 + "2,Königlich Essen\n", "cp1252", id="late"),
        ("«\xa0été\xa0»… ———— Größe", "cp1252"),
        ("nombre;ciudad\r\nJosé Muñoz;Málaga\r\n", "cp1252"),
        ("item,price\r\nTent,£45\r\nStove,£12\r\n", "cp1252"),
        ("nazwa;miasto\r\nŁukasz Wójcik;Łódź\r\nMałgorzata;Gdańsk\r\n", "cp1250"),
        ("jméno;obec\r\nJiří Dvořák;Plzeň\r\nTomáš Černý;Brno\r\n", "cp1250"),
        ("ad;il\r\nAyşe Yılmaz;İstanbul\r\nÇağrı Öztürk;Muğla\r\n", "cp1254"),
        ("vārds;vieta\r\nJānis Bērziņš;Rīga\r\nLīga;Liepāja\r\n", "cp1257"),
        ("товар;цена\nяблоко;12\n", "cp1251"),
        pytest.param("id,name\n" + "1,Store\n" * 900 + "2,Иван Петров\n", "cp1251", id="sparse"),
        ("商品,価格\nりんご,120\n", "cp932"),
        ("名称,价格\n苹果,12\n", "gbk"),
        pytest.param("{" + '"a": 1, ' * 50_000 + '"b": "é"}', "utf-8", id="one line"),
        ("Zoë;1\r\n", "utf-8-sig"),
        ("Zoë\t1\r\n", "utf-16"),
    ],
)
def test_a_csv_reads_the_same_in_any_usual_encoding(text, encoding):
    saved = file("export.csv", text.encode(encoding))
    assert attachments.text_of(saved) == text
    assert uploads.prepared([saved], guarded=False)[0].data == text.encode()


def test_word_and_excel_files_give_their_text_and_tables():
    word = attachments.text_of(file("policy.docx", docx("Zoë decides.")))
    assert word == "# Returns\n\nZoë decides.\n\nDays,30"
    form = attachments.text_of(file("form.docx", docx_from_a_template()))
    assert form == "## Fristen\n\n45 days\n\nBoxed"
    excel = attachments.text_of(file("sales.xlsx", xlsx("Tents, large")))
    assert excel == '# Sheet: May\n"Tents, large",2026-05-04,,0.3,10452\n\n# Sheet: June\n,last'


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("broken.xlsx", b"PK\x03\x04 cut short", "broken.xlsx cannot be read. It may be damaged"),
        ("old.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "Save it as XLSX."),
        ("mixed.csv", "Zoë\n".encode() * 900 + b"Zo\xeb", "Save it as UTF-8."),
        ("scan.pdf", pdf(""), "scan.pdf has no text in it."),
        ("photo.png", b"\x89PNG", "photo.png is a picture"),
    ],
    ids=["damaged", "old", "mixed", "scan", "picture"],
)
def test_a_file_without_text_is_refused_in_a_plain_sentence(name, data, words):
    with pytest.raises(DeskError) as refusal:
        attachments.text_of(file(name, data))
    assert words in refusal.value.message
    assert refusal.value.message.count(name) == 1


def test_bytes_that_the_gateway_might_take_for_text_with_a_path_are_refused():
    odd = file("notes.unknown", bytes(range(32)) * 50 + b" ./chart.png ")
    assert uploads.prepared([odd], guarded=False) == [odd]
    with pytest.raises(DeskError, match=r"notes\.unknown"):
        uploads.prepared([odd], guarded=True)


def test_a_long_file_is_guarded_to_its_end_and_says_how_long_it_is():
    notes = file("notes.txt", b"a.\x0cpng " * 200_000)
    note, text = uploads.prepared([notes], guarded=True)[0].data.decode().split("\n")
    assert text == "a.\u2060png " * 200_000
    assert "has 1,400,000 characters" in note


def test_a_pdf_that_the_gateway_would_cut_goes_as_text():
    short, long = (file("report.pdf", pdf("Sales rose. " * times)) for times in (10, 6000))
    kept, converted = uploads.prepared([short, long], guarded=True)
    assert kept == short
    assert converted.data.startswith(b"[This file has 71,999 characters")


def test_base64_may_be_wrapped_and_must_be_whole():
    data = bytes(range(256)) * 2001
    wrapped = encodebytes(data).decode()

    def decoded(text):
        given = attachments.AttachmentInput(name="a.bin", data=text)
        return attachments.decode([given], attachments.FileLimits())[0].data

    assert decoded(wrapped) == data
    for damaged in (wrapped.strip()[:-1], "*" + wrapped[1:]):
        with pytest.raises(DeskError, match="not valid base64"):
            decoded(damaged)


def test_a_large_file_is_sent_whole():
    files = [file('a"b.bin', bytes(range(256)) * 7001), file("c.txt", b"c")]
    sent = json.loads(b"".join(uploads.send_params("key", "Look", "run", files)))["attachments"]
    assert [(each["fileName"], b64decode(each["content"])) for each in sent] == [
        (each.about.name, each.data) for each in files
    ]
