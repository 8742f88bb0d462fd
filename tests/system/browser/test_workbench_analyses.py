"""The forms of analyses, and the files that they share."""

import os

import wugd
from designs import new_name
from playwright.sync_api import expect
from system.browser.workbench import analyse, go, open_address, press

COUNTED = "input,output,old,new,A,B\nx,a,3,1,1,0\nx,b,1,9,0,1\n"
PLAIN = "input,output,frequency,A,B\nx,a,1,1,0\nx,b,0,0,1\n"


def upload(page, label, name, content):
    file = {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
    page.get_by_label(label, exact=True).set_input_files(file)
    expect(
        page.get_by_role("button", name=f"Remove the file of “{label}”".replace(" from a file", ""))
    ).to_be_visible()


def test_a_file_is_chosen_once_shown_as_read_and_analysed_with_changed_roles(sign_in, tmp_path):
    page = sign_in()
    go(page, "Data")
    upload(page, "Data file", "counts.csv", COUNTED)
    expect(page.get_by_role("region", name="First rows")).to_contain_text("old")
    page.get_by_label("Role of column new").select_option("frequency")
    expect(page.locator(".facts div", has_text="Total frequency")).to_contain_text("10")
    expect(page.get_by_label("Role of column input")).to_have_value("input")
    page.get_by_role("navigation", name="Analyse it").get_by_role("link", name="Fit").click()
    expect(page.get_by_text("In use: Columns")).to_be_visible()
    page.get_by_label("Prior σ").fill("1")
    press(page, "Run")
    (path := tmp_path / "counts.csv").write_text(COUNTED)
    expected = wugd.fit(path, sigma=1, columns={"frequency": "new"})
    expect(page.get_by_role("region", name="Weights")).to_contain_text(
        f"{expected.weights['A']:.4f}"
    )
    analyse(page, "Typology")
    expect(page.get_by_text("In use: Columns")).to_be_visible()
    press(page, "Run")
    expect(page.get_by_role("heading", name="Typology: counts.csv succeeded")).to_be_visible()
    go(page, "Jobs")
    page.go_back()
    expect(page.get_by_role("heading", name="Typology: counts.csv succeeded")).to_be_visible()

    press(page, "Delete this job")
    press(page, "Delete")
    expect(page.get_by_role("link", name="Fit: counts.csv")).to_be_visible()
    expect(page.get_by_role("link", name="Typology: counts.csv")).to_have_count(0)


def test_an_example_saves_nothing_and_a_name_in_use_is_asked_about(sign_in):
    page, name = sign_in(), new_name()
    analyse(page, "Rank")
    upload(page, "Data file", "plain.csv", PLAIN)
    page.get_by_label("Save as").fill(name)
    press(page, "Run")
    expect(page.locator(".done")).to_contain_text(f"{name}@1")
    press(page, "Try an example")
    expect(page.get_by_role("heading", name="Rank: azba.txt succeeded")).to_be_visible()
    press(page, "Run")
    expect(page.get_by_role("dialog")).to_contain_text(f"already a model named {name}")
    press(page, "Cancel")
    assert wugd.show_model(name).versions == [1]
    press(page, "Run")
    press(page, "Save a new version")
    expect(page.locator(".done")).to_contain_text(f"{name}@2")


def test_what_is_used_is_visible_and_can_be_removed(sign_in):
    page = sign_in()
    analyse(page, "Rank")
    grammar = wugd.load_grammar("final-devoicing").text
    upload(page, "Grammar from a file", "mine.toml", grammar)
    upload(page, "Data file", "plain.csv", PLAIN)
    page.get_by_text("More settings").click()
    page.get_by_label("Most frequent").check()
    page.get_by_text("More settings").click()
    expect(page.get_by_text("In use: Most frequent")).to_be_visible()
    press(page, "Remove the file of “Grammar”")
    press(page, "Run")
    expect(page.locator("#command")).to_have_text("wugd rank plain.csv --most-frequent")
    expect(page.locator(".badge")).to_have_text("succeeded")


def test_an_error_stands_beside_its_field_in_the_pages_words(sign_in):
    page = sign_in()
    analyse(page, "Fit")
    press(page, "Run")
    expect(page.locator("[data-name=data] .error")).to_have_text("Data file: this is needed")
    upload(page, "Data file", "words.csv", "input,output\nbad,bat\n")
    press(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("“Grammar”")
    expect(page.get_by_role("alert")).not_to_contain_text("--")
    page.get_by_label("Prior σ").fill("2,5")
    press(page, "Run")
    expect(page.locator("[data-name=sigma] .error")).to_contain_text("write 2.5")
    page.get_by_label("Prior σ").fill("")
    page.get_by_text("More settings").click()
    page.get_by_label("Temperature").fill("-1")
    page.get_by_text("More settings").click()
    press(page, "Run")
    expect(page.locator("[data-name=temperature] .error")).to_contain_text("greater than 0")
    expect(page.get_by_label("Temperature")).to_be_focused()


def test_a_job_that_waits_for_others_says_so(sign_in, server):
    page, endless = sign_in(), {"data": {"text": PLAIN}, "framework": "hg", "trials": 10**10}
    jobs = [wugd.submit_job("learn", **endless).job for _ in range(os.cpu_count() + 2)]
    try:
        open_address(page, server, f"jobs/{jobs[-1]}")
        expect(page.locator("main")).to_contain_text("Waiting for its turn")
    finally:
        for job in reversed(jobs):
            wugd.cancel_job(job)


def test_a_shared_address_outlasts_signing_in(new_page, server):
    page = new_page()
    page.goto(f"{server.url}/workbench/?model=final-devoicing&words=tab")
    page.get_by_label("Key").fill(server.key)
    page.keyboard.press("Enter")
    expect(page.locator(".winner")).to_contain_text("tap")
