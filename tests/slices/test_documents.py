from pathlib import Path
from unittest.mock import patch

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from frontdesk.core.actor import Actor
from frontdesk.slices.documents import Document, document_slice
from frontdesk.slices.documents.passages import PASSAGE_CHARS, split
from frontdesk.testing.slices import SliceTester
from tests.docs.pages import examples
from tests.slices.boxes import CLERK, Box, reader_of

FILLER = "Staff greet each customer, keep the shelves in order and lock the doors at night.\n\n"
RULE = "Le café est gratuit – jusqu’à 3 tasses, et le thé à volonté pour les employés."


def searcher(source, actor=CLERK, **options):
    slice = document_slice("docs", source, description="The handbook.", **options)
    return lambda query, actor=actor: SliceTester([slice], actor).read("docs", query=query)


def pdf(*pages):
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Courier>>"]
    for text in pages:
        stream = f"BT /F 12 Tf 50 700 Td ({text}) Tj ET"
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects)} 0 R"
            "/Resources<</Font<</F 3 0 R>>>>>>"
        )
    kids = " ".join(f"{number} 0 R" for number in range(5, len(objects) + 1, 2))
    objects[1] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"
    body = "%PDF-1.4\n"
    places = "0000000000 65535 f \n"
    for number, each in enumerate(objects, start=1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n{places}{trailer}".encode()


async def test_the_last_chapter_of_a_long_handbook_is_found_and_cited(tmp_path):
    chapters = [f"## Chapter {number}\n\n{FILLER * 110}" for number in range(10)]
    last = "A new parent may take 16 weeks off."
    chapters = ["# Staff handbook\n", *chapters, "## Parental leave ##\n\n"]
    (tmp_path / "hr").mkdir()
    (tmp_path / "hr" / "staff handbook.md").write_text("".join(chapters) + last)
    slice = document_slice("docs", tmp_path, description="Rules.", href="/help/{stem}#{anchor}")
    box = Box(reader_of(slice))
    told = await box.ask("read_docs", query="How many weeks do parents get?")
    link = "/help/hr/staff%20handbook#parental-leave"
    title = "Staff handbook › Parental leave"
    assert told["passages"][0] == {"title": title, "text": last, "href": link}
    assert (box.reads[0].href, box.reads[0].passages[0].text) == (link, last)
    assert box.audited[0][1]["arguments"]["query"] == "How many weeks do parents get?"


def test_files_as_people_save_them_give_the_same_passage(tmp_path):
    for encoding in "utf-8", "utf-8-sig", "utf-16", "cp1252":
        (tmp_path / f"{encoding}.TXT").write_bytes(f"# Cantine\r\n\r\n{RULE}\r\n".encode(encoding))
    (tmp_path / "mac.md").write_bytes(f"# Cantine\r\r{RULE}\r".encode())
    (tmp_path / "site.md").write_text(f'---\nslug: c\ntitle: "Cantine"\n---\n{RULE}')
    (tmp_path / "underlined.rst").write_text(f"Cantine\n=======\n\n{RULE}")
    escaped = RULE.replace("é", "&eacute;").replace("gratuit", "<b>gratuit</b>")
    page = f"<script>cafe()</script><h1>Cantine</h1>\n<p>{escaped}</p>"
    (tmp_path / "page.html").write_text(page)
    word = docx.Document()
    word.add_heading("Cantine", 1)
    word.add_paragraph(RULE)
    word.save(tmp_path / "word.docx")

    slice = document_slice("docs", tmp_path, description="Rules.")
    found = SliceTester([slice], CLERK).read("docs", query="cafe", count=20)
    assert [(each.title, each.text) for each in found.passages] == [("Cantine", RULE)] * 9
    assert found.note is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_file_that_is_read_in_blocks_keeps_its_headings_and_hides_its_keys(tmp_path, encoding):
    key = "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n" * 60
    text = (
        f"## Keys\n\n{FILLER * 30}{key}-----END PRIVATE KEY-----\n## Drinks\n\n{FILLER * 300}{RULE}"
    )
    (tmp_path / "rules.md").write_bytes(text.encode(encoding))
    search = searcher(tmp_path)
    with (
        patch("frontdesk.core.file_text._PIECE_BYTES", 1001),
        patch("frontdesk.slices.documents.folders._BLOCK_CHARS", 3000),
    ):
        (passage,) = search("gratuit").passages
    assert passage.title == "rules.md › Drinks"
    assert passage.text.endswith(RULE)
    assert search("MIIEvQIBADANBgkqhkiG9w0BAQEFAASC").passages == []


def test_a_passage_links_to_its_headings_own_anchor_under_a_plain_title(tmp_path):
    page = "<title>Travel</title><svg><title>Logo</title></svg><h2 id='per-diem'>Meals</h2>Zebra"
    (tmp_path / "a.html").write_text(page)
    notes = "# Notes {#top}\n## **New** things {#faq}\nOtter\n## [Links](/x) to `code`\nNewt"
    (tmp_path / "b.md").write_text(notes)
    slice = document_slice("docs", tmp_path, description="Rules.", href="/{stem}#{anchor}")
    found = SliceTester([slice], CLERK).read("docs", query="travel otter newt notes").passages
    assert sorted((each.title, each.href) for each in found) == [
        ("Notes › Links to code", "/b#links-to-code"),
        ("Notes › New things", "/b#faq"),
        ("Travel › Meals", "/a#per-diem"),
    ]


def test_a_passage_deep_in_a_spreadsheet_has_the_names_of_its_columns(tmp_path):
    rows = "".join(f"thing{number};{number}\n" for number in range(300))
    (tmp_path / "prices.csv").write_text(f"Price list;\nitem;price\n{rows}Lantern;25,50\n")
    (passage,) = searcher(tmp_path)("lantern").passages
    assert passage.text.startswith("item;price\nthing")
    assert passage.text.endswith("Lantern;25,50")


def test_a_pdf_is_cited_by_page_and_a_file_that_cannot_be_read_is_named(tmp_path):
    (tmp_path / "terms.pdf").write_bytes(pdf("Welcome", "Returns are taken for 30 days"))
    (tmp_path / "broken.docx").write_bytes(b"PK not a document")
    (tmp_path / "old.doc").write_bytes(b"\xd0\xcf\x11\xe0")
    found = searcher(tmp_path, href="/files/{path}#page={page}")("return")
    (passage,) = found.passages
    assert (passage.title, passage.href) == ("terms.pdf › p. 2", "/files/terms.pdf#page=2")
    assert "broken.docx" in found.note
    assert "old.doc" in found.note


def test_a_folder_is_followed_as_it_changes_and_nothing_beside_it_is_read(tmp_path):
    folder = tmp_path / "docs"
    (folder / ".git").mkdir(parents=True)
    for name in "docs/.git/notes.txt", "docs/.hidden.md", "docs/keys.env", "outside.md":
        (tmp_path / name).write_text("parking secret")
    (folder / "link.md").symlink_to(tmp_path / "outside.md")
    (folder / "loop.md").symlink_to(folder / "loop.md")
    for name in "abc":
        (folder / f"{name}.md").write_text(FILLER)
    search = searcher(folder)
    assert "Nothing matched" in search("parking").note

    for text in "Parking costs 5", "Parking costs 50":
        (folder / "a.md").write_text(text)
        assert [each.text for each in search("parking").passages] == [text]
    (folder / "a.md").unlink()
    assert not search("parking").passages
    with pytest.raises(ValueError, match="no folder"):
        searcher(tmp_path / "missing")


def test_a_function_s_documents_are_each_user_s_own():
    shared = [Document(f"Rule {n}", f"Bonus rule {n}. {FILLER}") for n in range(6)]

    async def documents(ctx):
        own = {"title": ctx.actor.id, "text": f"Bonus for {ctx.actor.id}", "href": "/me"}
        return [*shared, own]

    search = searcher(documents)
    alone = search("bonus for ann bob", Actor("ann"))
    assert (alone.passages[0].text, alone.passages[0].href) == ("Bonus for ann", "/me")
    assert "ann" not in str(search("bonus for ann", Actor("bob")).passages)
    assert search("bonus for ann bob", Actor("ann")) == alone


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("员工每年有十五天带薪年假。", "年假有几天"),
        ("有給休暇は年間20日です。", "休暇"),
        ("Die Urlaubstage in der Hauptstraße", "urlaub"),
        ("Die Urlaubstage in der Hauptstraße", "HAUPTSTRASSE"),
        ("Notices\n\n## Closed on Friday\n\n## Parking\n\nFree", "friday"),
        ("The oﬃce opens at nine", "offices"),
        ("कर्मचारियों को छुट्टी मिलती है", "छुट्टी"),
        ("Say NEAR, or not\0", 'NEAR( "a" OR NOT * -x: ^'),
    ],
)
def test_words_are_found_in_any_script_and_a_query_is_never_syntax(text, query):
    search = searcher(lambda ctx: [Document("One", text), Document("Two", "Unrelated")])
    assert [each.title[:3] for each in search(query).passages] == ["One"]
    assert not search("?!").passages


async def test_a_private_key_longer_than_a_passage_is_masked():
    key = "-----BEGIN PRIVATE KEY-----\n" + "MIIEsecret\n" * 300 + "-----END PRIVATE KEY-----"
    slice = document_slice("d", lambda ctx: [Document("Setup", key)], description="Notes.")
    assert "MIIE" not in str(await Box(reader_of(slice)).ask("read_d", query="setup"))


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["\n# A\n", "\n", "\n\n", "\f", "```", "x" * 700, ". ", " y"])))
def test_passages_are_short_and_lose_no_word(pieces):
    text = "".join(pieces)
    with patch("frontdesk.slices.documents.passages._STRETCH_CHARS", 800):
        parts = [part.text for part in split([text])]
    assert all(0 < len(part) <= PASSAGE_CHARS for part in parts)
    assert "".join("".join(parts).replace("#", "").replace("A", "").split()) == "".join(
        text.replace("#", "").replace("A", "").split()
    )


def test_the_manual_s_examples():
    Path("handbook/hr").mkdir(parents=True)
    Path("handbook/hr/leave.md").write_text("# Parental leave\n\n16 weeks.")
    given = {}
    exec("\n".join(examples("docs/documents.md", "python")), given)
    ann = SliceTester(given["desk"], Actor("ann", team="north"))
    assert (
        ann.read("handbook", query="leave").passages[0].href == "/handbook/hr/leave#parental-leave"
    )
    assert ann.read("contracts", query="notice").passages[0].href == "/contracts/7"


def test_a_web_page_may_be_cut_anywhere(tmp_path):
    page = (
        "<title>Rules</title><h2 id='drinks'>Drinks</h2><p>Le caf&eacute; est <b>gratuit</b>.</p>"
    )
    (tmp_path / "page.html").write_text(page)
    with patch("frontdesk.slices.documents.html._FED_CHARS", 3):
        (passage,) = searcher(tmp_path)("cafe").passages
    assert (passage.title, passage.text) == ("Rules › Drinks", "Le café est gratuit.")
