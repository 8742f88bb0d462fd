"""Steps on the participant's page."""

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def press(page, *labels):
    for label in labels:
        page.get_by_role("button", name=label, disabled=False).click()


def sees(page, text):
    expect(page.locator("main")).to_contain_text(text)


def trial_shown(page, done):
    """Its options."""
    expect(page.locator("progress")).to_have_attribute("value", str(done))
    expect(page.locator(".trial fieldset:enabled").first).to_be_visible()
    return page.locator(".option bdi").all_inner_texts()
