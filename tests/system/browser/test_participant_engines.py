"""The participant's page in Firefox and WebKit. Playwright cannot drive the system's own."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
import wugd
from designs import new_name, rows
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.expected_conditions import element_to_be_clickable
from selenium.webdriver.support.wait import WebDriverWait


def program(name):
    path = shutil.which(name)
    assert path, f"install {name}"
    return path


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("--headless")
    # It can then reach only the tests' server, which has an address and no name.
    options.set_preference("network.dns.disabled", True)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


@contextmanager
def webkit():
    """It has no headless mode, so it gets a display of its own."""
    command = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as display:
        try:
            environment = os.environ | {"DISPLAY": f":{display.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(program("WebKitWebDriver"), env=environment)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            display.terminate()


@pytest.mark.parametrize("start", [firefox, webkit])
def test_a_participant_finishes_despite_a_reload(start, server):
    name, answers = wugd.create_experiment("hungarian", name=new_name()).name, []
    with start() as driver:
        wait = WebDriverWait(driver, 60, 0.05, [StaleElementReferenceException])

        def press(label):
            wait.until(
                element_to_be_clickable((By.XPATH, f"//button[contains(., '{label}')]"))
            ).click()

        def trial_shown(done):
            for shown in f"progress[value='{done}']", ".trial fieldset:enabled":
                wait.until(lambda it, shown=shown: it.find_element(By.CSS_SELECTOR, shown))
            return [it.text for it in driver.find_elements(By.CSS_SELECTOR, ".option bdi")]

        driver.get(f"{server.url}/experiments/{name}")
        press("I agree")
        press("Start")
        for done in range(13):
            options = trial_shown(done)
            if done == 2:
                driver.refresh()
                assert trial_shown(done) == options
            driver.find_elements(By.CSS_SELECTOR, ".option label")[done % 2].click()
            press("Next")
            answers.append(options[done % 2])
        wait.until(lambda it: "Thank you" in it.find_element(By.TAG_NAME, "main").text)

    stored = rows(wugd.export_experiment(name))
    assert [row["choice"] for row in stored] == answers
    assert all(float(row["rt"]) > 0 for row in stored)
