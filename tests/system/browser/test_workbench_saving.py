"""Nothing is lost or changed unasked: drafts, fits, names, models and experiments."""

import pytest
import wugd
from designs import HEAD, new_name
from playwright.sync_api import expect
from system.browser.workbench import go, open_address, press

GRAMMAR = wugd.load_grammar("final-devoicing").text


def file(name, content):
    content = content.encode() if isinstance(content, str) else content
    return {"name": name, "mimeType": "text/plain", "buffer": content}


@pytest.fixture
def fitted(tmp_path):
    (words := tmp_path / "words.csv").write_text("input,output,count\nbad,bat,9\nbad,bad,1\n")
    name = new_name()
    return name, wugd.fit(words, grammar="final-devoicing", sigma=3, save=name, public=True)


def save(page, name):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_role("button", name="Save as a model").dblclick()


def test_starting_again_and_opening_a_file_can_be_undone(sign_in):
    page = sign_in()
    go(page, "Grammar")
    editor, mine = page.get_by_label("Grammar file"), f"{GRAMMAR}# Mine\n"
    editor.fill(mine)
    press(page, "Start again")
    expect(editor).to_have_value(GRAMMAR)
    press(page, "Undo")
    expect(editor).to_have_value(mine)
    page.get_by_label("Open a file").set_input_files(file("other.toml", "# ő\n"))
    expect(editor).to_have_value("# ő\n")
    press(page, "Undo")
    page.get_by_label("Open a file").set_input_files(file("old.toml", "# ő\n".encode("cp1250")))
    expect(page.locator("#notice")).to_contain_text("not UTF-8, but perhaps Windows-1250")
    expect(editor).to_have_value(mine)


def test_a_draft_is_marked_and_ends_with_a_save_or_a_sign_out(sign_in, server):
    page, name = sign_in(), new_name()
    wugd.save_model(name, wugd.load_model("final-devoicing"))
    editor, notice = page.get_by_label("Grammar file"), page.get_by_text("an unsaved draft")
    open_address(page, server, f"grammar?model={name}@1")
    editor.fill(f"{GRAMMAR}# Saved\n")
    page.reload()
    expect(notice).to_be_visible()
    page.get_by_label("Name", exact=True).fill(name)
    press(page, "Save as a model")
    press(page, "Save a new version")
    expect(page.locator(".done")).to_contain_text(f"{name}@2")
    expect(notice).to_be_hidden()
    open_address(page, server, f"grammar?model={name}@1")
    expect(editor).to_have_value(GRAMMAR)
    editor.fill("# Private\n")
    press(page, "Sign out")
    page.get_by_label("Key").fill(server.key)
    page.keyboard.press("Enter")
    page.get_by_role("heading", name="Try a word").wait_for()
    open_address(page, server, f"grammar?model={name}@1")
    expect(editor).to_have_value(GRAMMAR)


def test_a_fit_is_kept_a_double_click_saves_once_and_a_name_in_use_is_asked_about(
    sign_in, server, fitted
):
    page, (name, fit), copy = sign_in(), fitted, new_name()
    open_address(page, server, f"grammar?model={name}")
    save(page, copy)
    expect(page.locator(".done")).to_contain_text(f"{copy}@1")
    saved = wugd.show_model(copy)
    assert (saved.versions, saved.weights) == ([1], fit.weights)
    assert saved.training == wugd.show_model(name).training

    page.get_by_label("Grammar file").fill(GRAMMAR.replace("weight = 9", "weight = 7"))
    page.get_by_label("Name", exact=True).fill(name)
    press(page, "Save as a model")
    expect(page.get_by_role("dialog")).to_contain_text("It is public")
    assert wugd.show_model(name).versions == [1]
    press(page, "Save a new version")
    expect(page.locator(".done")).to_contain_text(f"{name}@2")
    assert wugd.show_model(name).weights == fit.weights | {"FinalVoice": 7}


def test_a_model_is_downloaded_loaded_compared_and_deleted(sign_in, server, fitted):
    page, (name, fit), copy = sign_in(), fitted, new_name()
    open_address(page, server, f"models/{name}")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    go(page, "Models")
    page.get_by_label("A model file").set_input_files(
        file(f"{copy}.json", download.value.path().read_bytes())
    )
    press(page, "Load")
    expect(page.get_by_role("heading", name=f"{copy}@1")).to_be_visible()
    assert wugd.show_model(copy).weights == fit.weights

    go(page, "Models")
    renamed = GRAMMAR.replace("IdentLoan", "Loan")
    page.get_by_label("A model file").set_input_files(file(f"{copy}.toml", renamed))
    press(page, "Load")
    press(page, "Save a new version")
    page.get_by_role("link", name=f"Compare with {copy}@1").click()
    expect(page.get_by_role("row", name="IdentLoan")).to_contain_text("removed")
    expect(page.get_by_role("row", name="Loan absent")).to_contain_text("added")
    expect(page.locator("ins")).to_contain_text("Loan =")
    page.get_by_label("First").select_option("hungarian")
    press(page, "Compare")
    expect(page.get_by_role("row", name="LongI")).to_contain_text("removed")

    open_address(page, server, f"models/{copy}@1")
    press(page, "Delete this version")
    press(page, "Delete")
    page.get_by_role("link", name=copy).click()
    assert wugd.show_model(copy).versions == [2]
    press(page, "Delete the model")
    press(page, "Delete")
    expect(page.get_by_role("link", name=name)).to_be_visible()
    expect(page.get_by_role("link", name=copy)).to_have_count(0)


def test_an_experiment_that_is_closed_is_not_called_open(sign_in):
    page, name = sign_in(), new_name()
    wugd.create_experiment("hungarian", name=name)
    wugd.update_experiment(name, open=False)
    go(page, "Experiments")
    page.get_by_role("form", name="bundled").get_by_label("Name", exact=True).fill(name)
    press(page, "Open the bundled experiment")
    expect(page.locator("#answer")).to_contain_text(f"{name} was there already, and is closed")


def test_an_experiment_is_found_among_its_files_followed_and_deleted(sign_in, server):
    page, name = sign_in(), new_name()
    go(page, "Experiments")
    text = HEAD.replace('"hungarian"', '"own.toml"') + 'title = "Mine"\nitems = "items.csv"\n'
    files = [
        file("own.toml", wugd.load_grammar("hungarian").text),
        file("items.csv", "input\nhíd\n"),
        file(f"{name}.toml", text),
    ]
    page.get_by_label("The experiment file").set_input_files(files)
    press(page, "Open to participants")
    expect(page.get_by_role("heading", name="Mine")).to_be_visible()
    expect(page.locator(".warning")).to_contain_text("works only on this computer")
    for _ in range(22):
        wugd.join_experiment(name, consent=True)
    page.reload()
    expect(page.get_by_text("the newest 20 of 22 participants")).to_be_visible()
    page.get_by_role("link", name="Show them all").click()
    expect(page.locator("tbody tr")).to_have_count(22)
    press(page, "Delete the experiment")
    expect(page.get_by_role("dialog")).to_contain_text("with its participants")
    press(page, "Delete")
    expect(page.get_by_role("heading", name="Experiments")).to_be_visible()
    assert name not in [it.name for it in wugd.list_experiments()]
