"""Taps, keys, recordings and text of two directions on the participant's page."""

import pytest
import wugd
from designs import HEAD, create, items, rows, silence
from playwright.sync_api import expect
from system.browser.participants import press, sees, trial_shown

# An element's characters, as they stand on the screen from left to right.
LEFT_TO_RIGHT = """element => {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), found = [];
    for (let text; (text = texts.nextNode()); ) {
        for (let k = 0; k < text.length; k++) {
            const range = new Range();
            range.setStart(text, k);
            range.setEnd(text, k + 1);
            const { left, right } = range.getBoundingClientRect();
            found.push([left + right, text.data[k]]);
        }
    }
    return found.sort((a, b) => a[0] - b[0]).map(it => it[1]).join("");
}"""


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


@pytest.mark.parametrize("by", ["tap", "key"])
def test_a_second_tap_or_key_answers_nothing(new_page, server, tmp_path, by):
    design = 'instructions = "Read me."\nshuffle = false\n' + items(["híd", "víz"])
    name, page = create(tmp_path, HEAD + design), new_page()
    page.clock.install(time=0)
    page.goto(f"{server.url}/experiments/{name}")
    sees(page, "I agree")
    page.clock.pause_at(3600)

    def twice(target, key, request):
        box = target.bounding_box()
        centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        once = (lambda: page.mouse.click(*centre)) if by == "tap" else (lambda: keys(page, key))
        with page.expect_response(request):
            once()
        for _ in range(2):
            expect(page.locator("main")).to_be_empty()
            page.clock.run_for(300)
            once()
        expect(page.locator("main")).to_be_empty()
        page.clock.run_for(600)

    twice(page.get_by_role("button"), "Enter", "**/participants")
    sees(page, "Read me.")
    keys(page, "Enter")
    expect(page.locator("main")).to_be_empty()
    page.clock.run_for(600)
    first, _ = trial_shown(page, 0)
    twice(page.get_by_role("button").first, "1", "**/responses")
    trial_shown(page, 1)
    assert [row["choice"] for row in rows(wugd.export_experiment(name))] == [first]


@pytest.mark.parametrize(
    ("scale", "typed", "ratings"),
    [
        (7, ["3", "5"], ["3", "5"]),
        (7, ["1", "1"], ["1", "1"]),
        (10, ["1", "0", "1", "0"], ["10", "10"]),
        (10, ["1", "1", "0"], ["1", "10"]),
        (11, ["1", "1", "1"], ["11", "1"]),
    ],
)
def test_numbers_rate_each_option_in_turn(visit, tmp_path, scale, typed, ratings):
    name = create(tmp_path, HEAD + f'task = "rating"\nratings.scale = {scale}\n' + items(["híd"]))
    press(page := visit(name), "I agree")
    trial_shown(page, 0)
    keys(page, *typed, "Enter")
    sees(page, "Thank you.")
    [row] = rows(wugd.export_experiment(name))
    assert [row["rating_1"], row["rating_2"]] == ratings


def test_numbers_answer_screening_and_reach_the_twelfth_option(visit, tmp_path):
    design = f"""
        screening = [
            {{ name = "a", question = "A?", options = ["no", "yes"], accept = "yes" }},
            {{ name = "b", question = "B?", options = ["yes", "no"], accept = "yes" }},
            {{ name = "c", question = "Language?", accept = "Hungarian" }},
            {{ name = "d", question = "Age?" }},
        ]
        items = [{{ input = "híd", options = {[f"híd{c}a" for c in "bdfgklmnprst"]} }}]
    """
    name = create(tmp_path, HEAD + design)
    press(page := visit(name), "I agree")
    sees(page, "Language?")
    page.keyboard.type("21hungarian.")
    keys(page, "Tab", "2", "1", "Enter")
    options = trial_shown(page, 0)
    keys(page, "1", "2")
    sees(page, "Thank you.")
    [row] = rows(wugd.export_experiment(name))
    assert (row["choice"], row["screening_d"]) == (options[11], "21")


@pytest.mark.parametrize(
    ("language", "word", "frame", "seen"),
    [
        ("he", "ˈʃaχ", "{input} זה טוב.", ".בוט הז ˈʃaχ"),
        ("he", "ma˥˩", "זה {input}, טוב", "בוט ,ma˥˩ הז"),
        ("he", "ˈʃaχ", "{input} ˈʃaχim זה", "הז ˈʃaχim ˈʃaχ"),
        ("he", "ma˥˩", "זה ˈha-{input}n טוב", "בוט ˈha-ma˥˩n הז"),
        ("he", "ˈʃaχ", "{input} ___!", "! ˈʃaχ"),
        ("he", "שח", "Say {input} to New York.", "Say חש to New York."),
        ("en", "שח", "{input} 2 is good.", "חש 2 is good."),
    ],
)
def test_a_word_keeps_its_order_and_its_place(visit, tmp_path, language, word, frame, seen):
    filler = f'fillers = [{{ input = "{word}", frame = "{frame}", task = "typed" }}]\n'
    name = create(tmp_path, HEAD + f'language = "{language}"\n' + filler + items(["híd"]))
    press(page := visit(name), "I agree")
    if trial_shown(page, 0):
        press(page, "hídnak")
        trial_shown(page, 1)
    assert page.locator(".frame").evaluate(LEFT_TO_RIGHT) == seen
    for text, direction in ("ˈma˥˩", "ltr"), ("שח", "rtl"):
        page.get_by_role("textbox").fill(text)
        expect(page.get_by_role("textbox")).to_have_css("direction", direction)


def test_ipa_keeps_its_order_in_right_to_left_prose_and_options(visit, tmp_path):
    design = """
        model = "hungarian"
        direction = "rtl"
        consent = "ˈʃaχ זה ma˥˩.\\n\\nYou may stop."
        items = [{ input = "híd", options = ["hídnak", "hídnek"], frame = "{input} זה ___." }]
        ratings = { low = "רע!", high = "good!" }
    """
    page = visit(create(tmp_path, design))
    sees(page, "I agree")
    paragraphs = page.locator("form > p").all()
    assert [it.evaluate(LEFT_TO_RIGHT) for it in paragraphs] == [".ma˥˩ הז ˈʃaχ", "You may stop."]
    press(page, "I agree")
    page.get_by_role("radio", name="hídnak").check()
    assert page.locator(".frame").evaluate(LEFT_TO_RIGHT) == ".hídnak הז híd"
    assert page.locator(".ends").first.evaluate(LEFT_TO_RIGHT) == "good!!ער"


def test_one_tap_lets_every_recording_play(new_page, server, tmp_path):
    for frames in 800, 900:
        (tmp_path / f"{frames}.wav").write_bytes(silence(frames))
    listed = items(["híd"]) + 'audio = "800.wav"\n' + items(["víz"]) + 'audio = "900.wav"\n'
    name, page = create(tmp_path, HEAD + "shuffle = false\n" + listed), new_page()
    # Safari's rule: an element may play once it has been played or loaded during a tap.
    page.add_init_script("""
        const { play, load } = Audio.prototype, allowed = new Set();
        const allow = (it) => window.event?.isTrusted && allowed.add(it);
        window.played = new Set();
        Audio.prototype.load = function () { allow(this); load.call(this); };
        Audio.prototype.play = function () {
            if (!allowed.has(this)) return Promise.reject(new DOMException("", "NotAllowedError"));
            return play.call(this).then(() => played.add(this.duration));
        };
    """)
    page.goto(f"{server.url}/experiments/{name}")
    press(page, "I agree", "hídnak", "víznek")
    sees(page, "Thank you.")
    assert page.evaluate("[...played]") == pytest.approx([800 / 8000, 900 / 8000])
