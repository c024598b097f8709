"""An admin's pages."""

from playwright.sync_api import expect

from frontdesk.core.actor import ADMIN
from frontdesk.testing import Call


def test_a_feature_that_is_switched_off_loses_its_link_and_its_page(visit):
    admin = visit("/desk/settings", ADMIN)
    expect(admin.link("Concierge")).to_be_visible()
    admin.page.get_by_role("switch", name="Concierge").uncheck()
    expect(admin.link("Concierge")).to_have_count(0)
    user = visit("/desk/?conversation=", user="buyer")
    expect(user.page.get_by_role("heading", name="This is not available to you")).to_be_visible()

    admin.page.get_by_role("switch", name="Concierge").check()
    expect(admin.link("Concierge")).to_be_visible()


def test_settings_are_for_admins(visit):
    tab = visit("/desk/settings")
    expect(tab.page.get_by_text("Settings are for administrators.")).to_be_visible()
    expect(tab.link("Settings")).to_have_count(0)


def test_persona_model_and_slice_switches_reach_the_model(visit, model):
    tab = visit("/desk/settings?section=concierge", ADMIN)
    tab.page.get_by_label("Persona").fill("Speak like a ship's purser.")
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
    assert (request.body["model"], request.tools) == ("another", ["read_sales"])


def test_an_admin_reads_and_deletes_a_conversation_and_finds_it_in_usage_and_audit(visit, model):
    script = model.script(Call("read_sales"), "North leads.")
    user = visit("/desk/")
    user.ask(script.marker)
    admin = visit("/desk/settings?section=conversations", ADMIN, user="manager")
    admin.button(script.marker).click()
    expect(admin.dialog).to_contain_text("North leads.")
    admin.button("Close").click()
    assert "North leads." in admin.downloaded(admin.button(f"Export {script.marker}").click)

    admin.button(f"Delete {script.marker}").click()
    admin.button("Delete").click()
    expect(admin.page.get_by_role("heading", name="No conversations yet")).to_be_visible()
    expect(user.page.get_by_role("heading", name="No such chat")).to_be_visible()

    admin.link("Usage").click()
    expect(admin.page.get_by_role("row", name="clerk").get_by_role("cell").nth(1)).to_have_text("1")
    admin.link("Audit log").click()
    expect(admin.page.locator("tbody tr")).to_contain_text(["manager", "sales"])
