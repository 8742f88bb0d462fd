"""Steps that the tests of the workbench share, in a browser."""


def go(page, section):
    page.get_by_role("navigation", name="Workbench").get_by_role("link", name=section).click()
    page.wait_for_url(f"**/{section.lower()}")
    page.wait_for_load_state()


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return download.value.path().read_text("utf-8-sig")


def analyse(page, name):
    go(page, "Analyses")
    page.locator(".cards a").filter(has=page.get_by_text(name, exact=True)).click()
    page.get_by_role("heading", name=name, exact=True).wait_for()
    page.wait_for_load_state()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_address(page, server, address):
    path = page.evaluate("localStorage.session")
    page.goto(f"{server.url}{path}/{address}")
