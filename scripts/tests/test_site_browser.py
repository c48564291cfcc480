"""The site in Chromium. After each test, no page may have asked another host for anything."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from sites import FORMULAS, MadeUpCourse, real_site, until

from cuda100.book.site import HOST

# A machine with a GPU is often offline, and these fetch the generator.
pytestmark = pytest.mark.simulator_only

CSS = "css selector"
DAY = "days/071-softmax/index.html"
PHONE = 390


class Browser:
    def __init__(self, driver):
        self.driver = driver
        self.run = driver.execute_script

    def open(self, address, width=1440, scheme="light"):
        screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": width == PHONE}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        self.driver.get(address)

    def leave(self):
        self.run("if (location.protocol !== 'about:') localStorage.clear()")
        self.driver.get("about:blank")

    def all(self, selector):
        return self.driver.find_elements(CSS, selector)

    def one(self, selector):
        return self.driver.find_element(CSS, selector)

    def box(self, element):
        return self.run("return arguments[0].getBoundingClientRect().toJSON()", element)

    def centre(self, element):
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def is_dark(self):
        colour = self.run("return getComputedStyle(document.body).backgroundColor")
        return int(colour.partition("(")[2].partition(",")[0]) < 128

    def requests(self):
        """Since the last call."""
        events = [
            json.loads(each["message"])["message"] for each in self.driver.get_log("performance")
        ]
        sent = [event for event in events if event["method"] == "Network.requestWillBeSent"]
        return [urlsplit(event["params"]["request"]["url"]) for event in sent]


@pytest.fixture(scope="module")
def driver():
    webdriver = pytest.importorskip(
        "selenium.webdriver", reason="no Selenium; scripts/test gets it"
    )
    chromium, chromedriver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and chromedriver):
        pytest.skip(
            "the site's tests need a browser; run: sudo apt install chromium chromium-driver"
        )
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.add_argument("--headless=new")
    options.add_argument("--no-sandbox")  # As root, in a container, it does not start otherwise.
    options.add_argument("--disable-dev-shm-usage")
    options.add_argument("--no-proxy-server")
    # A request for another host is logged, and gets nowhere.
    options.add_argument(f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(chromedriver)) as driver:
        driver.get("about:blank")
        yield driver


@pytest.fixture
def browser(driver):
    browser = Browser(driver)
    browser.requests()
    driver.get_log("browser")
    yield browser
    browser.leave()
    requests = [url for url in browser.requests() if url.scheme not in ("data", "chrome")]
    assert requests
    assert [url.geturl() for url in requests if url.hostname not in (None, HOST)] == []
    assert [entry["message"] for entry in driver.get_log("browser")] == []


@pytest.fixture
def on_disk(driver, tmp_path_factory):
    return f"{real_site(tmp_path_factory.getbasetemp()).as_uri()}/"


@pytest.fixture
def on_a_server(driver, tmp_path_factory):
    handler = partial(SimpleHTTPRequestHandler, directory=real_site(tmp_path_factory.getbasetemp()))
    with ThreadingHTTPServer((HOST, 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{HOST}:{server.server_port}/"
        server.shutdown()


@pytest.mark.parametrize("width", [1100, 1440, 1920])
def test_on_a_wide_screen_the_source_stays_beside_the_notes(on_disk, browser, width):
    browser.open(on_disk + DAY, width)
    link = browser.centre(browser.all(".whereabouts")[-1])
    notes, source = browser.box(browser.one("article")), browser.box(browser.one(".source"))
    assert notes["left"] + 400 < notes["right"] <= source["left"] < source["right"] <= width
    assert notes["top"] < -900 and 0 < source["top"] < 100

    place = browser.run("return scrollY")
    link.click()
    assert browser.run("return scrollY") == place
    marked = browser.all(".source .marked")
    excerpt = browser.run("return arguments[0].previousElementSibling.innerText", link)
    assert " ".join(line.get_attribute("textContent") for line in marked).split() == excerpt.split()
    assert source["top"] < browser.box(marked[0])["top"] < source["bottom"]


def test_on_a_laptop_the_menu_is_a_drawer(on_disk, browser):
    browser.open(on_disk + DAY)
    assert not browser.one(".md-nav--secondary a").is_displayed()
    browser.one(".md-header__button[for=__drawer]").click()
    assert browser.one(".md-nav--secondary a").is_displayed()


def test_on_a_phone_they_are_stacked_and_only_tables_and_code_scroll_sideways(on_disk, browser):
    for page in ("index.html", "notes/commands.html", DAY):
        browser.open(on_disk + page, PHONE)
        assert browser.run("return document.documentElement.scrollWidth") == PHONE
        scroll = "arguments[0].scrollLeft = 50; return arguments[0].scrollLeft"
        assert any(browser.run(scroll, each) for each in browser.all(".md-typeset__scrollwrap"))
    notes, source = browser.box(browser.one("article")), browser.box(browser.one(".source"))
    assert notes["bottom"] <= source["top"]
    assert source["width"] == PHONE
    picture = browser.one("article img")
    assert picture.get_property("naturalWidth") > PHONE > browser.box(picture)["width"]


@pytest.mark.parametrize(
    ("place", "query"), [("on_disk", "syncthreads"), ("on_a_server", "__syncthreads")]
)
def test_search_finds_an_identifier(request, browser, place, query):
    browser.open(request.getfixturevalue(place) + DAY)
    box = browser.one(".md-search__input")
    box.click()
    box.send_keys(query)
    day_9 = ".md-search-result__link[href*='009-synchronization'][href*='h=syncthreads']"
    until(lambda: browser.all(day_9))


def test_a_hint_is_folded_until_asked_for_and_next_leads_on(on_disk, browser):
    browser.open(on_disk + DAY)
    hint = browser.all("details")[-1]
    text = hint.find_element(CSS, "p")
    assert not text.is_displayed()
    browser.centre(hint.find_element(CSS, "summary")).click()
    assert text.is_displayed()
    browser.centre(browser.one(".md-footer__link--next")).click()
    until(lambda: browser.driver.title.startswith("Day 72"))


def test_dark_mode_follows_the_system_and_then_the_switch(on_disk, browser):
    browser.open(on_disk + DAY, scheme="dark")
    assert browser.is_dark()
    assert "brightness" in browser.one("article img").value_of_css_property("filter")
    browser.one("label[title='Switch to light mode']").click()
    until(lambda: not browser.is_dark())
    browser.open(f"{on_disk}index.html", scheme="dark")
    assert not browser.is_dark()


def test_a_served_page_draws_its_formulas_and_reloads_after_an_edit(browser, tmp_path):
    course = MadeUpCourse(tmp_path)
    course.write("notes/apple.md", FORMULAS)
    with course.served() as address:
        browser.open(f"{address}notes/apple.html")
        above, below = map(browser.box, browser.all(".formula mfrac > *"))
        assert above["height"] > 0 and above["bottom"] <= below["top"]
        course.write("notes/apple.md", "# Edited\n")
        until(lambda: browser.driver.title.startswith("Edited"))
        browser.leave()  # Or the page would miss its server.
