"""Time every page and admin screen, and each filter, order and last page that it links to."""

import re
import statistics
import time
from html import unescape
from urllib.parse import parse_qsl, urlencode, urlsplit

import requests

from benchmarks.everything.listing import HOST, Page
from benchmarks.everything.timings import Timing, Timings
from benchmarks.harness.bench import METRICS_TOKEN, Bench, report
from benchmarks.harness.staff import sign_in

TIMES_READ = 3
_LINK = re.compile(r'href="([^"#]*\?[^"#]*)')
_SEARCH_FIELD = re.compile(r'<input[^>]* name="q"')


def time_pages(bench: Bench, pages: list[Page]) -> Timings:
    """Open each page as an organization's owner and as the host, whose lists are not limited to one organization."""
    owner, host = (sign_in(bench.server.url, name) for name in ("harness", HOST))
    visitor = requests.Session()
    visitor.headers["Authorization"] = f"Bearer {METRICS_TOKEN}"
    timings: Timings = {}
    opened = set()
    for page in pages:
        name = page.name
        url = bench.server.url + page.path
        is_for_staff = page.path.startswith("/admin/") and page.path != "/admin/login/"
        session = owner if is_for_staff else visitor
        answer = _open(session, url, name, timings)
        if answer.status_code == 200:
            for variant, query in _variants(page, answer.text).items():
                _open(session, f"{url}?{query}", f"{name} ?{variant}", timings)
        if is_for_staff and (answer.status_code != 200 or "*" not in page.pattern):
            host_answer = _open(host, url, f"{name} as the host", timings)
            answer = answer if answer.status_code == 200 else host_answer
        # Django has addresses for adding, changing and deleting even where we allow nobody to.
        if answer.status_code in (200, 403):
            opened.add(page.pattern)
    for pattern in sorted({page.pattern for page in pages} - opened):
        report("Not timed, because no row here is in the state for it", pattern)
    return timings


def _open(session: requests.Session, url: str, name: str, timings: Timings) -> requests.Response:
    times = []
    for _ in range(TIMES_READ):
        started = time.perf_counter()
        answer = session.get(url, timeout=600, allow_redirects=False)
        times.append(time.perf_counter() - started)
        if answer.status_code >= 500:
            raise RuntimeError(f"{url} answered {answer.status_code}.")
        if answer.status_code != 200:
            return answer
    timings[name] = Timing(statistics.median(times))
    return answer


def _variants(page: Page, html: str) -> dict[str, str]:
    """Find the page's links to itself. Of links that differ only in numbers, such as pages, the last one is kept."""
    variants = {}
    for link in map(urlsplit, map(unescape, _LINK.findall(html))):
        if link.path in ("", page.path):
            fields = parse_qsl(link.query)
            # In the admin, `o` is the number of the column to sort by.
            alike = [(name, value if name == "o" else re.sub(r"\S*\d.*", "N", value)) for name, value in fields]
            variants[urlencode(alike)] = link.query
    if _SEARCH_FIELD.search(html) or page.pattern.endswith(("/suggestions/*/", "/players/")):
        variants |= {"q=ann": "q=ann", "q=player+1": "q=player+1"}
    return variants
