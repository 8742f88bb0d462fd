"""Keeping other sites from using a signed-in browser."""

from starlette.requests import Request

from wugd.errors import Forbidden

HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    # With `no-referrer`, a form's Origin would be "null".
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


def check_origin(request: Request) -> None:
    """Another origin may link to a page, and do no more.

    The cookie's SameSite is not enough: to it, every port of localhost is one site.
    """
    headers, is_reading = request.headers, request.method in ("GET", "HEAD")
    if site := headers.get("sec-fetch-site"):
        is_followed = is_reading and headers.get("sec-fetch-dest") == "document"
        is_allowed = site in ("same-origin", "none") or is_followed
    else:
        # Over plain HTTP, browsers send that header only to the loopback.
        is_allowed = (
            is_reading or headers.get("origin", "").partition("://")[2] == request.url.netloc
        )
    if not is_allowed:
        raise Forbidden("this request did not come from a page of the workbench")
