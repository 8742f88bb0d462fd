"""axe-core on every kind of page, with its folded parts open. No page is wider than a phone."""

from pathlib import Path

import pytest
import wugd
from axe_playwright_python.sync_playwright import Axe
from designs import new_name
from system.browser.workbench import open_address

CASES = Path(wugd.__file__).with_name("examples") / "cases"


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_nothing_serious_is_found(sign_in, server, width, scheme):
    name = new_name()
    job = wugd.submit_job("fit", data=CASES / "dutch.txt", sigma=3, save=name).job
    wugd.job_result(job)
    wugd.create_experiment("hungarian", name=name)
    wugd.join_experiment(name, consent=True)
    page = sign_in(viewport={"width": width, "height": 800}, color_scheme=scheme)
    addresses = f"""? tableau grammar data analyses analyses/fit jobs jobs/{job} jobs/none models
        models/{name} comparison?first=hungarian&second=final-devoicing experiments
        experiments/{name} manual/workbench.md"""
    found = {}
    for address in addresses.split():
        open_address(page, server, address)
        if address == "data":
            page.get_by_label("Data file", exact=True).set_input_files(CASES / "dutch.txt")
            page.get_by_role("region", name="First rows").wait_for()
        page.locator("details").evaluate_all("all => all.forEach(it => it.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, address
        for it in Axe().run(page).response["violations"]:
            if it["impact"] in ("serious", "critical"):
                found[address, it["id"]] = [node["html"] for node in it["nodes"][:3]]
    assert not found
