"""Signing in and out. A session opens the workbench alone, and never the API.

Browsers send a host's cookies to all its ports, but only under the cookie's path. So a session's
token has two secret halves: one is the cookie, and the other is in its path, /workbench/~HALF/.
A server on another port cannot ask for a path that it does not know, and neither half opens
anything alone. static/session.js takes a signed-in browser from a plain address to that path.
"""

from asyncio import to_thread

from starlette.responses import Response

from wugd.errors import Unauthenticated
from wugd.scopes import covers
from wugd.server.web.request import Visit, redirect, session_path, url
from wugd.store.sessions import SESSION_LASTS

_COOKIE = "wugd_session"


def _token(visit: Visit) -> str | None:
    path = session_path.get()
    return f"{path}.{visit.request.cookies.get(_COOKIE, '')}" if path else None


async def admit(visit: Visit, needs_session: bool) -> None:
    access, token = visit.service.access, _token(visit)
    # Any such header is for a proxy in front.
    visit.caller.authorization = None
    await access.admit(visit.caller, "public")
    if token:
        visit.key = await to_thread(visit.service.store.sessions.key_of, token)
    if needs_session and visit.key is None:
        raise Unauthenticated("your session has ended" if _COOKIE in visit.request.cookies else "")


async def follow_link(visit: Visit) -> Response:
    code = visit.request.query_params.get("code")
    if code and (token := await to_thread(visit.service.store.sessions.redeem, code)):
        return _enter(visit, token)
    if visit.key:
        return redirect()
    if code:
        raise Unauthenticated("this link has been used, or is more than an hour old")
    return visit.show("sign-in")


async def sign_in(visit: Visit) -> Response:
    store, secret = visit.service.store, visit.text("key") or ""
    if (key := await to_thread(store.keys.find, secret)) is None:
        raise Unauthenticated("that is not a key of this server")
    if not covers(key.scope, "write"):
        raise Unauthenticated(f"the workbench needs the scope write, and that key has {key.scope}")
    return _enter(visit, await to_thread(store.sessions.start, secret))


def _enter(visit: Visit, token: str) -> Response:
    path, cookie = token.split(".")
    session_path.set(path)
    response = redirect()
    if visit.request.headers.get("sec-fetch-site") == "cross-site":
        # A redirect would still count as coming from there, and so go without the cookie.
        response = Response(headers={"refresh": f"0; url={url()}"}, media_type="text/html")
    response.set_cookie(
        _COOKIE,
        cookie,
        max_age=int(SESSION_LASTS.total_seconds()),
        path=url(),
        secure=visit.request.url.scheme == "https",
        httponly=True,
        samesite="strict",
    )
    return response


async def sign_out(visit: Visit) -> Response:
    await to_thread(visit.service.store.sessions.end, _token(visit) or "")
    response = redirect("sign-in")
    response.delete_cookie(_COOKIE, url())
    return response
