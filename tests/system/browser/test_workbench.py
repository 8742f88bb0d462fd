"""The workbench, in Chromium."""

import csv
import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import wugd
from playwright.sync_api import expect
from system.browser.workbench import analyse, downloaded, go
from wugd.settings import Settings
from wugd.store import Store

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
MARKUP = "<img src=x onerror=alert(1)>"
TABLEAUX = f"""\t\t\t*Voice\t{MARKUP}
\t\t\t*Voice\tIdent
t͡ʃad\tt͡ʃad\t1\t1\t
\tt͡ʃat\t3\t\t1
{MARKUP}\t=1+1\t1\t\t
\t<script>alert(1)</script>\t1\t\t1
"""


def test_a_researcher_uploads_a_file_fits_it_and_queries_the_model(sign_in, tmp_path):
    (path := tmp_path / "<b>data.txt").write_text(TABLEAUX, "utf-8")
    page = sign_in()
    analyse(page, "Fit")
    page.get_by_label("Data file", exact=True).set_input_files(path)
    page.get_by_label("Prior σ").fill("10")
    page.get_by_label("Save as").fill("uploaded")
    page.keyboard.press("Enter")

    expected = wugd.fit(path, sigma=10, predictions=True)
    weights = page.get_by_role("region", name="Weights")
    expect(weights).to_contain_text(f"{expected.weights['*Voice']:.4f}")
    expect(weights).to_contain_text(MARKUP)
    page.reload()
    expect(page.get_by_role("heading", name="Fit: <b>data.txt")).to_be_visible()
    expect(page.locator("#command")).to_have_text(
        "wugd fit '<b>data.txt' --sigma 10 --save uploaded"
    )
    widths = page.locator("figure img").evaluate_all(
        "all => Promise.all(all.map(it => it.decode().then(() => it.naturalWidth > 0)))"
    )
    assert widths == [True, True]
    assert json.loads(downloaded(page, "Everything as JSON"))["weights"] == expected.weights
    rows = list(csv.DictReader(downloaded(page, "Predictions as CSV").splitlines()))
    assert len(rows) == 4
    assert not any(row["output"].startswith("=") for row in rows)

    page.get_by_role("link", name="Try it on a word").click()
    likeliest = expected.predictions[0].probabilities["t͡ʃat"]
    expect(page.locator(".winner")).to_contain_text(["t͡ʃat"])
    expect(page.locator(".winner")).to_contain_text(f"{likeliest:.3f}")
    page.get_by_label("One of its inputs").fill(MARKUP)
    expect(page.locator(".tableau")).to_contain_text("<script>alert(1)</script>")
    assert page.locator("main :is(img, script)").count() == 0


def test_a_dropped_files_fault_is_told_and_a_job_can_be_cancelled(sign_in):
    page = sign_in()
    analyse(page, "Learn")
    dropped = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "dropped.txt"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(dropped, TABLEAUX.replace("\t3\t", "\tmany\t"))
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_contain_text("dropped.txt: line 4")
    page.evaluate(dropped, TABLEAUX)
    page.get_by_label("Trials", exact=True).fill(str(10**10))
    page.get_by_role("button", name="Run").click()
    page.get_by_role("button", name="Cancel").press("Enter")
    expect(page.locator(".badge")).to_have_text("cancelled")


def test_a_grammars_fault_is_marked_in_place_and_the_draft_survives(sign_in):
    page = sign_in()
    go(page, "Grammar")
    editor = page.get_by_label("Grammar file")
    text = editor.input_value()
    assert text == wugd.load_grammar("final-devoicing").text
    editor.fill(f"# 𝛔\n{text.replace('Ident[voice] loan', 'Ident[voise] loan')}")
    expect(page.get_by_role("alert")).to_contain_text("did you mean 'voice'")
    page.reload()
    expect(page.locator(".backdrop mark")).to_have_text("voise")
    page.get_by_role("button", name="Line 27").click()
    page.keyboard.type("voice")
    expect(page.locator(".winner").first).to_contain_text("bat")
    page.get_by_label("Name", exact=True).fill("edited")
    page.keyboard.press("Enter")
    expect(page.locator(".done")).to_contain_text("edited@1")
    assert wugd.load_model("edited").grammar.text == f"# 𝛔\n{text}"
    page.get_by_role("link", name="Try it on a word").click()
    page.get_by_role("combobox", name="Model").select_option("hungarian")
    expect(page.locator(".winner").first).to_contain_text("hádélnak")


def test_on_a_phone_no_page_is_too_wide_and_an_experiment_is_followed(sign_in, server):
    page = sign_in(**PHONE)
    for section in "Grammar", "Data", "Models", "Jobs", "Experiments":
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        go(page, section)
    bundled = page.get_by_role("form", name="Start a bundled one")
    bundled.get_by_label("Name", exact=True).fill("not a name")
    bundled.get_by_role("button", name="Open the").tap()
    expect(page.get_by_role("alert")).to_contain_text("will not do")
    bundled.get_by_label("Name", exact=True).fill("followed")
    bundled.get_by_role("button", name="Open the").tap()
    expect(page.get_by_text("Some of the fresh words may be real")).to_be_visible()
    page.get_by_role("link", name="followed").tap()
    expect(page.get_by_text("Nobody has joined yet")).to_be_visible()
    server.http.post("/v1/experiments/followed/participants", json={"consent": True})
    expect(page.get_by_role("region", name="participants")).to_contain_text("0 of 13")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="Close to newcomers").tap()
    expect(page.locator("h1")).to_contain_text("closed")


@contextmanager
def neighbour(html, cookies=None):
    """A page on another port of the same host, which adds to `cookies` those that it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if cookies is not None:
                cookies.append(self.headers["cookie"])
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(html.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        Thread(target=running.serve_forever, daemon=True).start()
        try:
            yield running.server_port
        finally:
            running.shutdown()


def test_a_page_on_another_port_cannot_use_the_session(sign_in, server):
    page = sign_in()
    form = (
        f'<form method="post" action="{server.url}/workbench/sign-out"><button>Go</button></form>'
    )
    with neighbour(form) as port:
        page.goto(f"http://127.0.0.1:{port}")
        page.get_by_role("button").click()
    expect(page.get_by_role("alert")).to_contain_text("did not come from a page of the workbench")
    page.goto(server.url)
    expect(page.get_by_role("heading", name="Try a word")).to_be_visible()


def test_another_port_never_gets_the_cookie_and_an_address_has_no_secret(sign_in, server):
    page, cookies = sign_in(), []
    page.locator("[name=words]:visible").fill("víz")
    page.wait_for_url(lambda url: url.startswith(f"{server.url}/workbench/?") and "v%C3%ADz" in url)
    address = page.url
    with neighbour(f'<a href="{address}">Go</a>', cookies) as port:
        for path in "/", "/workbench/", "/workbench/~/":
            page.goto(f"http://127.0.0.1:{port}{path}")
        page.get_by_role("link").click()
        expect(page.locator(".winner").first).to_contain_text("víznek")
    assert set(cookies) == {None}
    assert page.url == address


def test_after_signing_in_again_in_another_tab_a_page_goes_on(sign_in, server):
    page = sign_in()
    other = page.context.new_page()
    other.goto(server.url)
    other.get_by_role("button", name="Sign out").click()
    other.get_by_label("Key").fill("wrong")
    other.keyboard.press("Enter")
    expect(other.get_by_role("alert")).to_contain_text("not a key")
    other.get_by_label("Key").fill(server.key)
    other.keyboard.press("Enter")
    expect(other.get_by_role("heading", name="Try a word")).to_be_visible()
    page.locator("[name=words]:visible").fill("víz")
    expect(page.locator(".winner").first).to_contain_text("víznek")
    go(page, "Models")
    expect(page.get_by_role("heading", name="Models", exact=True)).to_be_visible()


def test_the_link_works_from_another_sites_page(new_page, server):
    page, code = new_page(), Store(Settings()).sessions.link(server.key)
    with neighbour(f'<a href="{server.url}/workbench/sign-in?code={code}">Go</a>') as port:
        page.goto(f"http://localhost:{port}")
        page.get_by_role("link").click()
    expect(page.get_by_role("heading", name="Try a word")).to_be_visible()
