"""What a result's page says, and what its downloads hold."""

import csv
from pathlib import Path

import pytest
import wugd
from playwright.sync_api import expect
from system.browser.workbench import downloaded, go

CASES = Path(wugd.__file__).with_name("examples") / "cases"


@pytest.fixture
def result_page(sign_in, server):
    page = sign_in()

    def open_page(operation, data, **settings):
        job = wugd.submit_job(operation, data=data, **settings).job
        result = wugd.job_result(job)
        page.goto(f"{server.url}/workbench/jobs/{job}")
        return page, result

    return open_page


def rows(page, name):
    return list(csv.DictReader(downloaded(page, name).splitlines()))


def test_a_ranking_keeps_its_disjunctions_and_its_diagram(result_page):
    page, result = result_page("rank", CASES / "azba.txt")
    either = [str(it) for it in result.arguments if len(it.higher) > 1]
    assert " or " in either[0]
    expect(page.get_by_role("region", name="Ranking arguments")).to_contain_text(either[0])
    assert rows(page, "Ranking as CSV")[0] == {"constraint": result.strata[0][0], "stratum": "1"}
    assert either[0] in [row["argument"] for row in rows(page, "Ranking arguments as CSV")]
    (diagram,) = result.all_pictures()
    expect(page.get_by_role("img", name=diagram.title)).to_be_visible()
    drawn = wugd.draw([diagram]).text
    assert downloaded(page, "Pictures as SVG") == drawn


@pytest.mark.parametrize(
    ("marks", "why"),
    [
        ("x,a,1,1,0\nx,b,0,0,1\ny,c,1,0,1\ny,d,0,1,0", "all of these winners at once"),
        ("x,a,1,1,1\nx,b,0,0,1", "harmonically bounded"),
    ],
)
def test_no_ranking_is_no_success(result_page, tmp_path, marks, why):
    (path := tmp_path / "stuck.csv").write_text(f"input,output,frequency,A,B\n{marks}\n")
    page, _ = result_page("rank", path)
    expect(page.locator(".badge")).to_have_text("no ranking found")
    expect(page.locator("main")).to_contain_text(why)
    expect(page.get_by_role("columnheader", name="Prefer the winner")).to_be_visible()
    go(page, "Jobs")
    newest = page.get_by_role("row", name="Rank: stuck.csv").first
    expect(newest).to_contain_text("no ranking found")


def test_an_implication_has_both_halves(result_page):
    page, result = result_page("typology", CASES / "azba.txt")
    (table,) = (it for it in result.tables() if "mplication" in it.title)
    first = page.get_by_role("region", name=table.title).locator("tbody tr").first
    cells = next(table.grid().rows)
    assert len(cells) > 1
    assert all(cells)
    expect(first.get_by_role("cell")).to_have_text(cells)


def test_ranking_values_are_named_sorted_and_doubted_if_they_diverge(result_page, tmp_path):
    page, result = result_page("learn", CASES / "sashi-variable.txt", framework="stochastic-ot")
    names = page.get_by_role("region", name="Ranking values").locator("td:first-child")
    expect(names).to_have_text(sorted(result.weights, key=result.weights.get, reverse=True))
    (path := tmp_path / "bounded.csv").write_text("input,output,frequency,A\nx,a,1,1\nx,b,0,0\n")
    page, _ = result_page("learn", path, framework="stochastic-ot")
    expect(page.locator(".warning").first).to_contain_text("diverged")
    expect(page.locator(".badge")).to_have_text("not converged")


def test_a_fit_is_named_by_its_data_and_settings_and_downloads_as_shown(result_page):
    page, result = result_page("fit", CASES / "dutch.txt", sigma=2.5, predictions=True)
    expect(page.get_by_role("heading", name="Fit: dutch.txt")).to_be_visible()
    expect(page.locator("main")).to_contain_text("With sigma 2.5")
    with page.expect_download() as download:
        page.get_by_role("link", name="Weights as CSV").click()
    assert download.value.suggested_filename == "dutch-fit-sigma-2.5-weights.csv"
    assert download.value.path().read_bytes().startswith(b"\xef\xbb\xbf")
    for row in rows(page, "Weights as CSV"):
        name = row["constraint"]
        assert float(row["standard_error"]) == result.standard_errors[name]
        assert float(row["high"]) == result.intervals[name].high
        assert float(row["p"]) == result.p_values[name]
    outcomes = result.predictions[0].candidates
    share = outcomes[0].frequency / sum(it.frequency or 0 for it in outcomes)
    assert float(rows(page, "Predictions as CSV")[0]["observed"]) == share
    go(page, "Jobs")
    expect(page.get_by_role("row", name="Fit: dutch.txt").first).to_contain_text("sigma 2.5")
