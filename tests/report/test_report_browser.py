"""skerry-report's page in a real browser, made from a table and a file with awkward names."""

import io
import xml.etree.ElementTree as ElementTree

import pytest
from matplotlib.image import imread
from support.browser import PROGRAM, Browser
from support.driver import Workspace, wait_until
from support.editing import edited
from support.made_up import make_up, put
from support.reporting import DOLLARS, IMAGE, SCRIPT, report, run_on_awkward_names

pytestmark = [
    pytest.mark.slow,
    pytest.mark.unsanitized,
    pytest.mark.skipif(not PROGRAM, reason="there is no Chromium"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("browser")


@pytest.fixture(scope="module")
def browser(folder):
    workspace = Workspace(folder)
    run_on_awkward_names(workspace)
    named = workspace.result.rename(folder / f'"{IMAGE}.h5')
    with edited(make_up(folder / "other.h5")) as file:
        put(file, "ranks/host", [SCRIPT + "\x01" + "long" * 60] * 4)
        del file["fitness"], file["timeline"]
    report(named, folder / "other.h5", "-o", folder / "report.html")
    own = Browser(folder)
    own.open(folder / "report.html")
    yield own
    own.close()


def each(browser, selector, expression):
    return browser.evaluate(f"[...document.querySelectorAll({selector!r})].map(e => {expression})")


def test_the_page_loads_without_errors_and_fetches_nothing(browser, folder):
    urls = {own["request"]["url"] for own in browser.seen("Network.requestWillBeSent")}
    fetched = {url for url in urls if not url.startswith(("data:", "blob:"))}
    assert fetched == {(folder / "report.html").as_uri()}
    assert browser.seen("Log.entryAdded") == browser.seen("Runtime.exceptionThrown") == []


def test_names_from_files_stay_text(browser):
    assert each(browser, "script, img", "e.tagName") == ["SCRIPT"]
    assert each(browser, "[onerror]", "e.tagName") == []
    assert browser.evaluate("typeof ran") == "undefined"
    assert each(browser, "h2", "e.textContent")[0] == f'1. "{IMAGE}.h5'
    assert f"classification of {SCRIPT}" in each(browser, "dd", "e.textContent")
    assert any(text.startswith(SCRIPT) for text in each(browser, "td", "e.textContent"))
    drawn = each(browser, "svg text", "e.textContent")
    assert {f"actual {SCRIPT}", DOLLARS, f'1. "{IMAGE}.h5'} <= set(drawn)


@pytest.mark.parametrize("width", [360, 1400])
def test_the_page_fits_the_window_and_its_figures_stay_legible(browser, width):
    browser.resize(width)
    each(browser, "details", "e.open = true")
    assert browser.evaluate("document.documentElement.scrollWidth") <= width
    scales = each(
        browser, "figure svg", "e.getBoundingClientRect().width / e.viewBox.baseVal.width"
    )
    assert len(scales) == 10 and min(scales) > 0.8


def download(browser, folder, form):
    (name,) = each(browser, "#result-1 figure[id$=fitness]", "e.id")
    each(browser, f"[id='{name}'] button[data-format={form}]", "e.checkVisibility() && e.click()")
    path = folder / f"{name}.{form}"
    wait_until(lambda: path.exists() and path.stat().st_size)
    return io.BytesIO(path.read_bytes())


def test_a_figure_downloads_as_svg_and_as_png(browser, folder):
    assert "generation" in ElementTree.parse(download(browser, folder, "svg")).getroot().itertext()
    pixels = imread(download(browser, folder, "png"))
    assert pixels.shape[1] == 2200 and pixels[..., :3].std() > 0.1
