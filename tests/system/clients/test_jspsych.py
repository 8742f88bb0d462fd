"""The jsPsych example in Chromium, served from an origin of its own."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import wugd
from designs import new_name, rows
from playwright.sync_api import expect
from system.clients.installed import CLIENTS

TYPESCRIPT = CLIENTS / "typescript"


@pytest.fixture
def site(tmp_path):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as site:
        threading.Thread(target=site.serve_forever).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


def publish(folder, server, experiment):
    for name in ("dist", "node_modules"):
        (folder / name).symlink_to(TYPESCRIPT / name)
    (folder / "example").mkdir()
    (folder / "example/wug-test.js").symlink_to(TYPESCRIPT / "example/wug-test.js")
    page = (TYPESCRIPT / "example/index.html").read_text()
    settings = 'data-server="http://127.0.0.1:8000" data-experiment="hungarian"'
    assert settings in page
    ours = f'data-server="{server.url}" data-experiment="{experiment}"'
    (folder / "example/index.html").write_text(page.replace(settings, ours))


def lose_reply(route):
    route.fetch()
    route.abort()


def test_each_choice_is_stored_once_despite_a_reload_and_lost_replies(
    installed, server, site, tmp_path, new_page
):
    installed("typescript")
    name = wugd.create_experiment("hungarian", name=new_name(), origins=[site]).name
    publish(tmp_path, server, name)
    page, chosen = new_page(), []

    def begin():
        page.goto(f"{site}/example/")
        page.get_by_role("button", name="I agree").click()
        page.get_by_role("button", name="Start").click()

    page.route("**/participants", lose_reply, times=1)
    begin()
    for done in range(13):
        option = page.get_by_role("button").nth(done % 2)
        chosen.append(option.inner_text())
        if done == 3:
            page.unroute_all()
            begin()
            expect(option).to_have_text(chosen[-1])
        if done == 6:
            page.route("**/responses", lose_reply, times=1)
        option.click()
    page.get_by_text("Thank you for taking part.").wait_for()

    stored = rows(wugd.export_experiment(name))
    assert [row["choice"] for row in stored] == chosen
    assert all(float(row["rt"]) > 0 for row in stored)
    assert wugd.show_experiment(name).experiment.arrivals == 1
