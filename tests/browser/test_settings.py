"""An admin's pages."""

from dataclasses import replace

from playwright.sync_api import expect

from frontdesk.core.actor import ADMIN, AUDITOR
from frontdesk.core.limits import PROSE_CHARS
from frontdesk.testing import Call, Fail


def test_open_pages_follow_a_feature_that_is_switched_off_and_on(visit, host):
    user = visit("/desk/?conversation=", user="buyer")
    user.composer.fill("Half a thought")
    drawer = user.beside(f"{host.url}/shop/sales")
    drawer.button("Ask us").click()
    expect(drawer.composer).to_be_enabled()
    admin = visit("/desk/settings", ADMIN)
    expect(admin.link("Concierge")).to_be_visible()
    other_admin = admin.beside()
    expect(other_admin.page.get_by_role("switch", name="MCP")).to_be_checked()
    for feature in ("Concierge", "MCP"):
        admin.page.get_by_role("switch", name=feature).uncheck()
    expect(admin.link("Concierge")).to_have_count(0)
    expect(other_admin.page.get_by_role("switch", name="MCP")).not_to_be_checked()
    expect(user.page.get_by_role("heading", name="This is not available to you")).to_be_visible()
    expect(drawer.page.get_by_role("heading", name="This chat is not available")).to_be_visible()

    admin.link("Persona and slices").click()
    expect(admin.page.get_by_label("Persona")).to_be_visible()
    admin.link("Features").click()
    expect(admin.page.get_by_role("switch", name="MCP")).not_to_be_checked()
    admin.page.get_by_role("switch", name="Concierge").check()
    expect(user.composer).to_have_value("Half a thought")
    expect(drawer.composer).to_be_enabled()


def test_settings_are_for_admins(visit):
    tab = visit("/desk/settings")
    expect(tab.page.get_by_text("Settings are for administrators.")).to_be_visible()
    expect(tab.link("Settings")).to_have_count(0)


def test_persona_model_and_slice_switches_reach_the_model(visit, model, monkeypatch):
    tab = visit("/desk/settings?section=concierge", ADMIN)
    tab.page.get_by_label("Persona").fill("Speak like a ship's purser.")
    with monkeypatch.context() as patch:
        patch.setattr(model, "default", Fail(404))
        tab.page.get_by_role("textbox", name="Model").fill("anoter")
        tab.button("Save changes").click()
        expect(tab.page.get_by_role("alert")).to_contain_text("Check its spelling")
    tab.page.get_by_role("textbox", name="Model").fill("another")
    tab.page.get_by_role("switch", name="Orders").uncheck()
    tab.button("Save changes").click()
    expect(tab.page.get_by_role("status")).to_have_text("The settings were saved.")
    tab.page.reload()
    expect(tab.page.get_by_role("switch", name="Orders")).not_to_be_checked()
    expect(tab.page.get_by_role("switch", name="Payroll")).to_be_checked()

    script = model.script("Aye.")
    tab.link("Concierge").click()
    tab.ask(script.marker)
    [request] = script.requests
    assert "ship's purser" in request.body["instructions"]
    # Payroll is on, but its switch grants no role.
    assert request.body["model"] == "another"
    assert {"read_sales", "read_orders", "read_payroll"} & set(request.tools) == {"read_sales"}


def test_the_form_keeps_its_edits_and_saves_only_those(visit):
    first = visit("/desk/settings?section=concierge", ADMIN, name="Kim")
    second = visit("/desk/settings?section=concierge", ADMIN, user="manager")
    second.page.get_by_label("Persona").fill("x" * (PROSE_CHARS + 1))
    second.page.get_by_role("switch", name="Orders").uncheck()
    second.button("Save changes").click()
    expect(second.page.get_by_role("alert")).to_contain_text("Persona must be at most")
    second.page.get_by_label("Persona").fill("Be brief.")

    first.page.get_by_role("switch", name="Payroll").uncheck()
    first.button("Save changes").dblclick()
    expect(first.page.get_by_role("status")).to_have_text("The settings were saved.")
    second.button("Save changes").click()
    expect(second.page.get_by_role("status")).to_have_text("The settings were saved.")
    for name in ("Orders", "Payroll"):
        expect(second.page.get_by_role("switch", name=name)).not_to_be_checked()

    second.page.get_by_label("Persona").fill("Be briefer.")
    second.link("Audit log").click()
    expect(second.page.get_by_role("row", name="Kim")).to_contain_text(
        "Changed settingsSwitched off payroll"
    )
    second.link("Persona and slices").click()
    expect(second.page.get_by_label("Persona")).to_have_value("Be briefer.")
    second.button("Discard").click()
    expect(second.page.get_by_label("Persona")).to_have_value("Be brief.")


def test_a_rated_answer_is_reviewed_exported_and_erased_with_its_user(visit, model):
    script = model.script(Call("read_sales"), "North made $4,217.50 from 500 orders.")
    user = visit("/desk/", name="Kim")
    user.ask(script.marker)
    user.button("Good answer").click()
    user.button("Bad answer").click()
    expect(user.button("Bad answer")).to_have_attribute("aria-pressed", "true")
    user.page.get_by_label("Comment").fill("It was <b>31</b>.")
    user.page.keyboard.press("Enter")
    expect(user.page.get_by_role("status")).to_contain_text("Your comment was saved.")
    user.page.reload()
    expect(user.button("Bad answer")).to_have_attribute("aria-pressed", "true")

    admin = visit("/desk/settings?section=reviews", ADMIN, user="manager")
    review = admin.page.locator(".review")
    expect(review.locator(".badge")).to_contain_text(["Bad answer", "Unchecked figures"])
    expect(review).to_contain_text("This answer is hidden.")
    expect(admin.button("Export as a test case")).to_have_count(0)

    admin.log_in(replace(admin.user, roles={ADMIN, AUDITOR}), admin.page.url.split("/desk")[0])
    admin.page.reload()
    expect(review).to_contain_text("It was <b>31</b>.")
    admin.button("$4,217.50").click()
    expect(admin.dialog.locator("mark")).to_have_text("4,217.50")
    admin.button("Close").click()
    assert script.marker in admin.downloaded(admin.button("Export as a test case").click)
    admin.page.get_by_label("Reason").select_option("up")
    expect(admin.page.get_by_role("heading", name="Nothing to review")).to_be_visible()

    admin.link("Conversations").click()
    admin.button(script.marker).click()
    expect(admin.dialog).to_contain_text("North made")
    admin.button("Close").click()
    assert "North made" in admin.downloaded(admin.button(f"Export {script.marker}").click)
    admin.link("Usage").click()
    for name in ("Kim", "scripted"):
        expect(admin.page.get_by_role("row", name=name).get_by_role("cell").nth(1)).to_have_text(
            "1"
        )

    admin.link("Users").click()
    admin.button("Erase Kim").click()
    confirmation = admin.dialog.get_by_label("Type clerk to confirm")
    confirmation.fill("cler")
    expect(admin.dialog.locator("form:invalid")).to_be_visible()
    confirmation.fill("clerk")
    admin.button("Erase").click()
    expect(admin.page.get_by_role("alert")).to_contain_text("Kim was erased.Conversations1")
    user.page.reload()
    expect(user.page.get_by_role("heading", name="No such chat")).to_be_visible()


def test_conversations_are_filtered_by_user_and_an_emptied_page_gives_way(visit, host):
    user = visit("/desk/", name="Kim")
    user.ask("The oldest")
    admin = visit("/desk/", ADMIN, user="manager")
    admin.ask("The newest")
    # Pages of one row.
    admin.page.route(
        "**/conversations?all=*", lambda route: route.continue_(url=f"{route.request.url}&limit=1")
    )
    admin.link("Settings").click()
    admin.link("Conversations").click()
    titles = admin.page.locator(".grid .link")
    chooser = admin.page.get_by_role("combobox", name="User")
    chooser.select_option(label="Kim (clerk)")
    expect(titles).to_have_text(["The oldest"])
    chooser.select_option(label="Everyone")
    expect(titles).to_have_text(["The newest"])

    admin.button("Older").click()
    admin.button("Delete The oldest").click()
    admin.button("Delete").click()
    expect(titles).to_have_text(["The newest"])
    expect(user.page.get_by_role("heading", name="No such chat")).to_be_visible()
    admin.link("Audit log").click()
    expect(admin.page.get_by_role("row", name="Deleted")).to_contain_text("Owner Kim (clerk)")
