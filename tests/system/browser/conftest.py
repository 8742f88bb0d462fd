import pytest


@pytest.fixture
def visit(new_page, server):
    """Opens an experiment's link in a new profile."""

    def open_page(link, **device):
        page = new_page(**device)
        page.goto(f"{server.url}/experiments/{link}")
        return page

    return open_page
