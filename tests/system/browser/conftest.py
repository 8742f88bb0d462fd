import pytest
from playwright.sync_api import expect
from wugd.settings import Settings
from wugd.store import Store


@pytest.fixture
def visit(new_page, server):
    """Opens an experiment's link in a new profile."""

    def open_page(link, **device):
        page = new_page(**device)
        page.goto(f"{server.url}/experiments/{link}")
        return page

    return open_page


@pytest.fixture
def sign_in(new_page, server):
    def open_page(**device):
        page = new_page(**device)
        code = Store(Settings()).sessions.link(server.key)
        page.goto(f"{server.url}/workbench/sign-in?code={code}")
        expect(page.get_by_role("heading", name="Try a word")).to_be_visible()
        return page

    return open_page
