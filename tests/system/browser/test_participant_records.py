"""Whose record the participant's page opens, and what it tells those who cannot take part."""

import pytest
import wugd
from designs import HEAD, create, items, rows
from playwright.sync_api import expect
from system.browser.participants import press, sees, trial_shown

CODE = 'completion.code = "C0DE"\nscreened_out.message = "Sorry."\nshuffle = false\n'
NATIVE = 'screening = [{ name = "q", question = "Native?", options = ["y", "n"], accept = "y" }]\n'
RECRUITED = 'recruiter_id = "PID"\n'
TWO = items(["híd", "víz"])


def answers(name):
    """Each participant's, in their order of arrival."""
    found = {}
    for row in rows(wugd.export_experiment(name)):
        found.setdefault(row["participant"], []).append(row["choice"])
    return list(found.values())


def screen(page, answer):
    press(page, "I agree")
    page.get_by_role("radio", name=answer).check()
    press(page, "Next")


def open_again(page, link):
    page.goto("about:blank")
    page.goto(link)


def test_the_next_person_can_begin_after_one_who_finished_or_was_screened_out(visit, tmp_path):
    name = create(tmp_path, HEAD + CODE + NATIVE + items(["híd"]))
    page = visit(name)
    screen(page, "n")
    sees(page, "Sorry.")
    open_again(page, page.url)
    screen(page, "y")
    press(page, "hídnak")
    sees(page, "C0DE")

    other = page.context.new_page()
    other.goto(page.url)
    screen(other, "y")
    press(other, "hídnek")
    sees(other, "C0DE")

    page.reload()
    sees(page, "C0DE")
    press(page, "I have not begun")
    screen(page, "y")
    trial_shown(page, 0)
    assert answers(name) == [["hídnak"], ["hídnek"]]
    assert wugd.show_experiment(name).experiment.arrivals == 4


@pytest.mark.parametrize("query", ["?new", ""])
def test_one_who_agrees_after_another_tab_has_finished_gets_their_own_test(visit, tmp_path, query):
    name = create(tmp_path, HEAD + CODE + items(["híd"]))
    first = visit(name + query)
    second = first.context.new_page()
    second.goto(first.url.partition("?")[0] + query)
    sees(second, "I agree")
    for page, choice in (first, "hídnak"), (second, "hídnek"):
        press(page, "I agree", choice)
        sees(page, "C0DE")
    assert answers(name) == [["hídnak"], ["hídnek"]]


def test_only_a_reload_resumes_without_asking(visit, tmp_path):
    name = create(tmp_path, HEAD + CODE + TWO)
    page = visit(name)
    press(page, "I agree", "hídnak")
    trial_shown(page, 1)
    page.reload()
    trial_shown(page, 1)

    page.goto("about:blank")
    page.go_back()
    press(page, "Go on where")
    trial_shown(page, 1)
    # As when the browser brings the page back from its memory.
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
    sees(page, "Go on where")

    open_again(page, page.url)
    sees(page, "Go on where")
    page.reload()
    press(page, "I have not begun", "I agree", "hídnek", "víznek")
    sees(page, "C0DE")
    assert answers(name) == [["hídnak"], ["hídnek", "víznek"]]


def test_an_unsent_answer_stays_with_the_one_who_gave_it(visit, tmp_path):
    name = create(tmp_path, HEAD + CODE + TWO)
    page = visit(name)
    page.route("**/responses", lambda route: route.abort())
    press(page, "I agree", "hídnak")
    expect(page.get_by_role("status")).to_contain_text("connection is lost")
    open_again(page, page.url)
    expect(page.get_by_role("status")).to_contain_text("connection is lost")
    page.reload()
    page.unroute("**/responses")
    press(page, "I have not begun", "I agree", "hídnek")
    trial_shown(page, 1)
    assert answers(name) == [["hídnak"], ["hídnek"]]


def test_a_recruiters_id_has_one_record_on_any_device(visit, tmp_path):
    name = create(tmp_path, HEAD + CODE + RECRUITED + "max_participants = 2\n" + TWO)
    page = visit(f"{name}?PID=A")
    link = page.url.partition("?")[0]
    press(page, "I agree", "hídnak")
    trial_shown(page, 1)
    page.goto(f"{link}?PID=B")
    press(page, "I agree", "hídnek", "víznek")
    sees(page, "C0DE")
    page.goto(f"{link}?PID=A")
    trial_shown(page, 1)

    wugd.update_experiment(name, open=False)
    press(elsewhere := visit(f"{name}?PID=A&new"), "víznak")
    sees(elsewhere, "C0DE")
    assert answers(name) == [["hídnak", "víznak"], ["hídnek", "víznek"]]


def test_an_id_that_was_screened_out_stays_so(visit, tmp_path):
    name = create(tmp_path, HEAD + CODE + RECRUITED + NATIVE + TWO)
    screen(page := visit(f"{name}?PID=A"), "n")
    sees(page, "Sorry.")
    page.goto(f"{page.url}&new")
    sees(page, "Sorry.")
    page.reload()
    sees(page, "Sorry.")
    expect(page.get_by_role("button")).to_have_count(0)
    assert wugd.show_experiment(name).experiment.arrivals == 1


@pytest.mark.parametrize("query", ["", "?PID=", "?PID={{%25PROLIFIC_PID%25}}"])
def test_a_missing_id_is_asked_for(visit, tmp_path, query):
    name = create(tmp_path, HEAD + RECRUITED + items(["híd"]))
    page = visit(name + query)
    page.get_by_role("textbox", name="type your ID").fill(" A ")
    press(page, "Next", "I agree", "hídnak")
    sees(page, "Thank you.")
    assert [row["recruiter_id"] for row in rows(wugd.export_experiment(name))] == ["A"]


def test_full_closed_and_deleted_are_told_at_once_in_the_experiments_words(visit, tmp_path):
    labels = (
        'language = "hu"\nlabels = { full = "Betelt", closed = "Zárva", deleted = "Törölve" }\n'
    )
    name = create(tmp_path, HEAD + CODE + labels + "max_participants = 1\n" + TWO)
    first, reading = visit(name), visit(name)
    sees(reading, "I agree")
    press(first, "I agree", "hídnak")
    trial_shown(first, 1)
    sees(late := visit(name), "Betelt")
    assert late.evaluate("document.documentElement.lang") == "hu"
    press(reading, "I agree")
    sees(reading, "Betelt")

    wugd.delete_participant(wugd.show_experiment(name).participants[0].id)
    press(first, "víznek")
    sees(first, "Törölve")
    wugd.update_experiment(name, open=False)
    late.reload()
    sees(late, "Zárva")
    sees(visit("no-such-experiment"), "not open")


def test_a_server_that_hangs_is_told_of_before_the_request_is_given_up(visit, tmp_path):
    page, held = visit(create(tmp_path, HEAD + items(["híd"]))), []
    page.route("**/responses", lambda route: held.append(route))
    press(page, "I agree", "hídnak")
    expect(page.get_by_role("status")).to_have_text("Waiting for the server…")
    [request] = held
    request.continue_()
    sees(page, "Thank you.")
    expect(page.get_by_role("status")).to_be_empty()
