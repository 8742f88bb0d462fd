"""Steps that the tests of the workbench share, in a browser."""


def go(page, section):
    page.get_by_role("navigation", name="Workbench").get_by_role("link", name=section).click()
    page.wait_for_url(f"**/{section.lower()}")


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return download.value.path().read_text("utf-8-sig")
