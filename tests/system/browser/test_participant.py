"""The participant's page, in Chromium."""

import json

import wugd
from designs import HEAD, create, items, new_name, rows, silence
from playwright.sync_api import expect
from system.browser.participants import PHONE, trial_shown

MARKUP = "<img src=x onerror=alert(1)><b>&amp;"


def lose_reply(route):
    route.fetch()
    route.abort()


def test_a_participant_finishes_on_a_phone_despite_reloads_and_a_bad_line(visit):
    name = wugd.create_experiment("hungarian", name=new_name()).name
    page = visit(name, **PHONE)
    page.route("**/participants", lose_reply, times=1)
    page.get_by_role("button", name="I agree").tap()
    page.get_by_role("button", name="Start").tap()
    answers = []
    for done in range(13):
        options = trial_shown(page, done)
        if done == 2:
            page.reload()
            assert trial_shown(page, done) == options
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.locator(".option label").nth(done % 2).tap()
        if done == 0:
            page.locator(".scale").nth(1).get_by_label("6").tap()
        if done == 4:
            page.route("**/responses", lose_reply, times=1)
        if done in (6, 8):
            page.route("**/responses", lambda route: route.abort())
        page.get_by_role("button", name="Next").tap()
        if done in (6, 8):
            expect(page.get_by_role("status")).to_contain_text("Megszakadt")
            if done == 8:
                page.reload()
            page.unroute("**/responses")
        answers.append([str(done + 1), options[done % 2], *options])
    expect(page.get_by_text("Thank you for taking part.")).to_be_visible()
    expect(page.get_by_role("status")).to_be_empty()

    stored = rows(wugd.export_experiment(name))
    assert [
        [row[k] for k in ("trial", "choice", "option_1", "option_2")] for row in stored
    ] == answers
    assert (stored[0]["rating_1"], stored[0]["rating_2"]) == ("", "6")
    assert all(float(row["rt"]) > 0 for row in stored)
    assert wugd.show_experiment(name).experiment.arrivals == 1
    assert stored[0]["participant"] not in page.url
    page.goto(page.url + "?new")
    expect(page.get_by_role("button", name="I agree")).to_be_visible()


def test_by_keyboard_and_right_to_left_with_markup_as_text(visit, tmp_path):
    (tmp_path / "a.wav").write_bytes(silence())
    text = json.dumps(MARKUP)
    design = f"""
        model = "hungarian"
        language = "ar"
        title = {text}
        consent = {text}
        instructions = {text}
        recruiter_id = "PID"
        screening = [{{ name = "q", question = {text}, options = ["no", {text}] }}]
        completion = {{ message = {text}, code = {text} }}
        items = [{{ input = "hádél", task = "typed", audio = "a.wav", frame = {text} }}]
        fillers = [{{ input = {text}, options = ["=1+1"], task = "rating" }}]
        checks = [{{ input = {text}, options = [{text}, "b"], answer = {text} }}]
    """
    name = create(tmp_path, design)
    page = visit(f"{name}?PID=r-1&other=private")
    keys = page.keyboard

    def is_text():
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("img, b").count() == 0

    is_text()
    assert page.evaluate("[document.dir, document.documentElement.lang]") == ["rtl", "ar"]
    keys.press("Enter")
    expect(page.get_by_role("radio")).to_have_count(2)
    keys.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Please answer")
    for key in ("Tab", "ArrowDown", "Enter"):
        keys.press(key)
    expect(page.get_by_role("button", name="Start")).to_be_visible()
    is_text()
    keys.press("Enter")
    for done in range(3):
        options = trial_shown(page, done)
        is_text()
        if page.get_by_role("textbox").count():
            page.get_by_role("button", name="Play").press("Space")
            keys.press("Tab")
            keys.type(f"=HYPERLINK(1){MARKUP}")
        else:
            keys.press(str(options.index(MARKUP) + 1) if options else "3")
        keys.press("Enter")
    expect(page.locator(".code")).to_contain_text(MARKUP)
    is_text()

    export = wugd.export_experiment(name)
    by_kind = {row["kind"]: row for row in rows(export)}
    assert by_kind["item"]["choice"] == f" =HYPERLINK(1){MARKUP}"
    assert (by_kind["filler"]["option_1"], by_kind["filler"]["rating_1"]) == (" =1+1", "3")
    assert (by_kind["check"]["correct"], by_kind["check"]["recruiter_id"]) == ("TRUE", "r-1")
    assert "private" not in export


def test_two_people_at_one_browser_keep_their_own_answers(visit, tmp_path):
    name = create(tmp_path, HEAD + "shuffle = false\n" + items(["hádél", "híd"]))
    first = visit(name)
    second, third = (first.context.new_page() for _ in range(2))

    def press(page, label):
        page.get_by_role("button", name=label).click()

    second.goto(first.url)
    expect(second.get_by_role("button", name="I agree")).to_be_visible()
    press(first, "I agree")
    press(first, "hádélnak")
    trial_shown(first, 1)
    for label in "I agree", "I have not begun", "I agree", "hádélnek":
        press(second, label)
    trial_shown(second, 1)
    third.goto(first.url)
    press(third, "Go on where")
    first.reload()
    press(first, "hídnak")
    press(third, "hídnek")
    for page in first, third:
        expect(page.get_by_text("Thank you.")).to_be_visible()
    press(second, "hídnak")
    expect(second.get_by_text("Thank you.")).to_be_visible()
    stored = rows(wugd.export_experiment(name))
    assert [row["choice"] for row in stored] == ["hádélnak", "hídnak", "hádélnek", "hídnek"]


def test_no_trial_is_answered_unheard(visit, tmp_path):
    (tmp_path / "a.wav").write_bytes(silence())
    # Whole, but in an encoding that does not exist.
    (tmp_path / "odd.wav").write_bytes(silence()[:20] + b"\x99\x99" + silence()[22:])
    listed = items(["híd"]) + 'audio = "a.wav"\n' + items(["víz"]) + 'audio = "odd.wav"\n'
    page = visit(create(tmp_path, HEAD + "shuffle = false\n" + listed))
    # As a phone does, unless a touch has just asked for it.
    page.evaluate("""() => {
        const { play } = Audio.prototype;
        Audio.prototype.play = () => {
            Audio.prototype.play = play;
            return Promise.reject(new DOMException("", "NotAllowedError"));
        };
    }""")
    page.get_by_role("button", name="I agree").click()
    expect(page.get_by_role("button")).to_have_text(["Play"])
    page.keyboard.press("Enter")
    page.get_by_role("button", name="hídnak").click()
    expect(page.get_by_text("cannot play the recordings")).to_be_visible()


def test_one_tap_answers_and_the_end_redirects_without_a_referrer(visit, server, tmp_path):
    ending = f'completion.redirect = "{server.url}/healthz?who={{participant}}"\n'
    name = create(tmp_path, HEAD + ending + items(["hádél"]))
    page = visit(name, **PHONE)
    page.get_by_role("button", name="I agree").tap()
    with page.expect_request("**/healthz?*") as leaving:
        page.get_by_role("button", name="hádélnek").tap()
    (row,) = rows(wugd.export_experiment(name))
    assert row["choice"] == "hádélnek" and leaving.value.url.endswith(f"={row['participant']}")
    assert "referer" not in leaving.value.all_headers()
    wugd.update_experiment(name, open=False)
    expect(visit(name).get_by_text("not open")).to_be_visible()
