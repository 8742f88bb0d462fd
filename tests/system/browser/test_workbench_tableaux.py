"""Tableaux by hand and for words, and the editor's help."""

import math
from pathlib import Path

import wugd
from playwright.sync_api import expect
from system.browser.workbench import go, open_address, press

CASES = Path(wugd.__file__).with_name("examples") / "cases"
PASTE = """(cell, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    cell.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


def type_with_tabs(page, first, *others):
    page.keyboard.type(first)
    for text in others:
        page.keyboard.press("Tab")
        page.keyboard.type(text)


def copied(page, button, kind):
    page.evaluate(
        "kind => addEventListener('copy', it => window.copied = it.clipboardData.getData(kind))",
        kind,
    )
    press(page, button)
    return page.evaluate("copied")


def test_a_tableau_is_typed_reranked_weighted_copied_and_sent_on(sign_in):
    page = sign_in()
    page.get_by_role("link", name="Rerank a tableau").click()
    press(page, "Clear")
    type_with_tabs(page, "\\shat", "\\shat", "", "*")
    page.keyboard.press("ArrowDown")
    page.get_by_label("Output, row 3").evaluate(PASTE, "ʃa\t1\t\t1\n")
    page.get_by_label("Name of constraint 1").fill("NoCoda")
    page.get_by_label("Name of constraint 2").fill("Max & co")
    winner, headings = page.locator(".winner th"), page.locator("th.mark")
    expect(headings).to_have_text(["NoCoda", "Max & co"])
    expect(winner).to_have_text("☞ʃa")
    expect(page.get_by_role("row", name="ʃat").locator(".fatal")).to_have_text("*!")

    page.get_by_role("button", name="NoCoda", exact=True).press("ArrowRight")
    expect(winner).to_have_text("☞ʃat")
    expect(page.get_by_role("img", name="Should win, but loses")).to_be_visible()
    expect(page.get_by_role("button", name="NoCoda", exact=True)).to_be_focused()
    headings.nth(1).drag_to(headings.nth(0))
    expect(winner).to_have_text("☞ʃa")
    assert r"NoCoda & Max \& co" in copied(page, "Copy as LaTeX", "text/plain")
    assert "<td>*!</td>" in copied(page, "Copy for a word processor", "text/html")
    page.get_by_label("Comparative view").check()
    expect(page.get_by_role("row", name="~ ʃat").locator("td")).to_have_text(["W", "L"])
    assert "ʃa & ʃat & W & L" in copied(page, "Copy as LaTeX", "text/plain")
    page.get_by_label("Comparative view").uncheck()
    press(page, "Tie NoCoda with Max & co")
    expect(winner).to_have_count(2)

    page.get_by_label("Framework").select_option("MaxEnt")
    page.get_by_label("NoCoda, as a number").fill("2.4")
    page.get_by_role("slider", name="NoCoda").press("ArrowRight")
    expect(page.locator(".winner .chance")).to_have_text([f"{1 / (1 + math.exp(-1.5)):.3f}"])
    page.get_by_label("NoCoda, as a number").fill("0.004")
    expect(page.locator("th.mark", has_text="NoCoda")).to_contain_text("0.004")
    page.reload()
    expect(page.locator("th.mark", has_text="NoCoda")).to_contain_text("0.004")

    page.get_by_role("navigation", name="Send it on").get_by_role("link", name="Rank").click()
    expect(page.get_by_role("button", name="Remove the file")).to_be_visible()
    press(page, "Run")
    expect(page.get_by_role("region", name="Ranking arguments")).to_contain_text("NoCoda ≫ Max")


def test_a_whole_table_is_pasted_in_any_layout_and_that_can_be_undone(sign_in):
    page = sign_in()
    go(page, "Tableau")
    page.get_by_label("Input, row 2").evaluate(PASTE, (CASES / "azba.txt").read_text("utf-8"))
    expect(page.locator(".tableau")).to_have_count(wugd.inspect(CASES / "azba.txt").inputs)
    press(page, "Undo")
    expect(page.locator(".winner th")).to_have_text(["☞bet", "☞bedən"])
    page.get_by_label("Max, row 3").fill("many")
    expect(page.get_by_role("alert")).to_contain_text("row 3")


def test_generated_candidates_are_reranked_at_an_address(sign_in, server):
    page = sign_in()
    open_address(page, server, "?model=final-devoicing&words=bad")
    page.get_by_text("Rerank, or change the weights").click()
    page.get_by_label("Framework").select_option("Optimality Theory")
    expect(page.locator(".winner th")).to_have_text("☞bat")
    page.locator(".chip", has_text="FinalVoice").drag_to(page.locator(".chip").last)
    expect(page.locator(".winner th")).to_have_text("☞bad")
    page.reload()
    expect(page.locator(".winner th")).to_have_text("☞bad")
    expect(page.locator(".chip").last).to_contain_text("FinalVoice")
    page.get_by_role("link", name="Go back to its own values").click()
    expect(page.locator(".winner th")).to_have_text("☞bat")


def test_a_grammar_with_syllables_is_reranked(sign_in, server):
    page = sign_in()
    open_address(page, server, "?model=textbook-latin&words=dominus&framework=ot")
    expect(page.locator(".winner th bdi").first).to_have_text("ˈdo.mi.nus")
    page.locator(".chip", has_text="MainRight").drag_to(
        page.locator(".chip", has_text="NonFinality")
    )
    expect(page.locator(".winner th bdi").first).to_have_text("do.ˈmi.nus")


def test_tags_keep_their_commas_and_one_bad_word_hides_no_other(sign_in, server):
    page = sign_in()
    page.get_by_label("Words, with commas").fill("ház, taxi, víz")
    expect(page.locator(".winner th")).to_have_text(["☞háznak", "☞víznek"])
    expect(page.get_by_role("alert")).to_contain_text("'taxi': unknown segment 'x'")
    expect(page.get_by_role("alert")).to_contain_text(" sz, ")
    go(page, "Grammar")
    editor = page.get_by_label("Grammar file")
    editor.fill(editor.input_value().replace('tags = "loan"', 'tags = "loan verb"'))
    page.get_by_label("Words to try").fill("bad<loan,verb>, bad")
    expect(page.locator(".tableau")).to_contain_text(["/bad<loan,verb>/", "/bad/"])


def test_a_slip_in_toml_is_marked_with_what_to_write(sign_in):
    page = sign_in()
    go(page, "Grammar")
    editor = page.get_by_label("Grammar file")
    text = editor.input_value()
    for right, wrong, advice in [
        ("= 9", "= 5,5", "write 5.5"),
        ("= 9", "= .5", "write 0.5"),
        ('"Max"', "“Max”", "in place of curly ones"),
        ("= 9 }", "= 9", "end this line with }"),
        ("IdentOnset", "Ident Onset", 'write "Ident Onset"'),
    ]:
        editor.fill(text.replace(right, wrong))
        expect(page.get_by_role("alert")).to_contain_text(advice)
    expect(page.locator(".backdrop mark")).to_have_text("Ident Onset")


def test_the_editor_has_a_gallery_completion_ipa_and_its_manual(sign_in):
    page = sign_in()
    go(page, "Grammar")
    page.get_by_text("Gallery of analyses").click()
    page.get_by_role("link", name="Rendaku").click()
    editor = page.get_by_label("Grammar file")
    expect(editor).to_have_value(wugd.load_grammar("textbook-rendaku").text)
    page.wait_for_load_state()
    editor.press("Control+End")
    type_with_tabs(page, "noc", " Agr", "voi", "] \\ng")
    page.get_by_text("Type IPA").click()
    page.get_by_title("letter schwa").click()
    assert editor.input_value().endswith("\nNoCoda Agree[voice] ŋə")
    page.get_by_role("link", name="Help").click()
    expect(page.get_by_role("heading", name="Grammar files")).to_be_visible()
