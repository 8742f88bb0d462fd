"""Signing in and out. A session opens the workbench alone, and never the API.

Browsers send a host's cookies to all its ports, but only under the cookie's path. So a session's
token has two secret halves: one is the cookie, and the other is in its path, /workbench/~HALF/.
A server on another port cannot ask for a path that it does not know, and neither half opens
anything alone. static/session.js takes a signed-in browser from a plain address to that path.
"""

from asyncio import to_thread

from starlette.responses import RedirectResponse, Response

from wugd.errors import Unauthenticated
from wugd.scopes import covers
from wugd.server.web.request import PageRequest, redirect, session_path, url
from wugd.store.sessions import SESSION_LASTS

_COOKIE = "wugd_session"


def _token(page_request: PageRequest) -> str | None:
    path = session_path.get()
    return f"{path}.{page_request.request.cookies.get(_COOKIE, '')}" if path else None


async def admit(page_request: PageRequest, needs_session: bool) -> None:
    access, token = page_request.service.access, _token(page_request)
    # Any such header is for a proxy in front.
    page_request.caller.authorization = None
    await access.admit(page_request.caller, "public")
    if token:
        page_request.key = await to_thread(page_request.service.store.sessions.key_of, token)
    if needs_session and page_request.key is None:
        raise Unauthenticated(
            "your session has ended" if _COOKIE in page_request.request.cookies else ""
        )


async def follow_link(page_request: PageRequest) -> Response:
    code = page_request.request.query_params.get("code")
    if code and (token := await to_thread(page_request.service.store.sessions.redeem, code)):
        return _enter(page_request, token)
    if page_request.key:
        return redirect()
    if code:
        raise Unauthenticated("this link has been used, or is more than an hour old")
    return page_request.show("sign-in")


async def sign_in(page_request: PageRequest) -> Response:
    store, secret = page_request.service.store, page_request.text("key") or ""
    if (key := await to_thread(store.keys.find, secret)) is None:
        raise Unauthenticated("that is not a key of this server")
    if not covers(key.scope, "write"):
        raise Unauthenticated(f"the workbench needs the scope write, and that key has {key.scope}")
    return _enter(page_request, await to_thread(store.sessions.start, secret))


def _enter(page_request: PageRequest, token: str) -> Response:
    path, cookie = token.split(".")
    session_path.set(path)
    # The page that was asked for. Since it follows the secret path, it is on this server.
    place = url() + (page_request.text("next") or "")
    response: Response = RedirectResponse(place, 303)
    if page_request.request.headers.get("sec-fetch-site") == "cross-site":
        # A redirect would still count as coming from there, and so go without the cookie.
        response = Response(headers={"refresh": f"0; url={url()}"}, media_type="text/html")
    response.set_cookie(
        _COOKIE,
        cookie,
        max_age=int(SESSION_LASTS.total_seconds()),
        path=url(),
        secure=page_request.request.url.scheme == "https",
        httponly=True,
        samesite="strict",
    )
    return response


async def sign_out(page_request: PageRequest) -> Response:
    await to_thread(page_request.service.store.sessions.end, _token(page_request) or "")
    response = redirect("sign-in")
    response.delete_cookie(_COOKIE, url())
    return response
