"""One request to the workbench: its form, its calls of operations, and its answer."""

from codecs import BOM_UTF8
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request as HttpRequest
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import Message as Event

from wugd._core import VERSION
from wugd.errors import Cancelled, InvalidInput, TooLarge
from wugd.formats import Source
from wugd.messages import Message, decoded
from wugd.operations.base import Operation, Request, Result
from wugd.operations.files.draw import report
from wugd.presentation.cells import cell, heading, settings
from wugd.server.core import Caller, Service
from wugd.server.core.leaving import while_connected
from wugd.server.web.forms import in_page_words
from wugd.server.web.ipa import LETTERS
from wugd.store.keys import Key

if TYPE_CHECKING:
    import jinja2

ROOT = "/workbench"
_MAX_FILES = 10_000
# Of the request in hand. Its page's links stay under it, since only there is the cookie sent.
session_path: ContextVar[str] = ContextVar("session_path", default="")
# A form is parsed on the event loop, and the only one that needs no key holds just a key.
_SIGN_IN_BYTES = 16 << 10


@dataclass
class Question(Exception):
    """Nothing is done until the same form comes again, with `answer` as its field `confirmed`."""

    answer: str
    text: str
    action: str


class PageRequest:
    def __init__(self, request: HttpRequest, service: Service) -> None:
        self.request, self.service = request, service
        self.caller: Caller = request.scope["caller"]
        self.caller.operation = "workbench"
        self.key: Key | None = None
        self.form = FormData()
        self._size = 0

    async def read_form(self) -> None:
        has_key = self.key is not None

        async def receive() -> Event:
            event = await self.request.receive()
            if event["type"] == "http.disconnect":
                raise Cancelled("the browser went away")
            self._size += len(event["body"])
            if not has_key and self._size > _SIGN_IN_BYTES:
                raise TooLarge(f"the form is too large: the limit is {_SIGN_IN_BYTES:,} bytes")
            self.service.check_size(self._size, has_key)
            return event

        limits = {
            "max_files": _MAX_FILES * has_key,
            "max_part_size": self.service.max_bytes(has_key),
        }
        try:
            self.form = await HttpRequest(self.request.scope, receive).form(**limits)
        except HTTPException as error:
            raise InvalidInput(f"the form cannot be read: {error.detail}") from None

    def text(self, name: str) -> str | None:
        """A field of the form or the query. None, if it was left blank."""
        value = self.form.get(name, self.request.query_params.get(name))
        return value.strip() or None if isinstance(value, str) else None

    def texts(self, *names: str) -> dict[str, str]:
        return {name: value for name in names if (value := self.text(name))}

    async def files(self, name: str) -> list[Source]:
        chosen = (
            it for it in self.form.getlist(name) if isinstance(it, UploadFile) and it.filename
        )
        return [Source(await it.read(), (it.filename or "")[:255]) for it in chosen]

    def confirm(self, answer: str, question: str, action: str) -> None:
        """`answer` names what is at stake, so that a yes holds only while that stays the same."""
        if self.form.get("confirmed") != answer:
            raise Question(answer, question, action)

    async def call(
        self, operation: Operation[Request, Result], budget: int | None = None, /, **fields: Any
    ) -> Result:
        """Run an operation in the service's pool. Any field may come from the page's path."""
        self.service.access.allow(self.caller, self.key, operation.scope)
        in_path = self.request.path_params.items()
        fields = {k: v for k, v in in_path if k in operation.request.model_fields} | fields
        work = self.service.run(
            operation, lambda _: fields, decoded, has_key=True, size=self._size, budget=budget
        )
        result: Result = await while_connected(work, self.request.receive)
        return result

    async def result_html(self, operation: str, result: Message | dict[str, Any]) -> str:
        """A result's facts, pictures and tables, as HTML."""
        return (await self.call(report, operation=operation, result=result, fragment=True)).html

    @property
    def address(self) -> str:
        """After the workbench's root, and any secret path."""
        own = self.request.url
        return own.path.removeprefix(url()) + (f"?{own.query}" if own.query else "")

    def show(self, template: str, status: int = 200, **values: Any) -> Response:
        page = _templates().get_template(f"{template}.html")
        section = self.address.partition("?")[0].partition("/")[0]
        shared = {"is_signed_in": self.key is not None, "section": section, "page": self}
        return HTMLResponse(page.render(shared | values), status)


def url(*parts: str, **query: str | None) -> str:
    session = [f"~{secret}"] if (secret := session_path.get()) else []
    path = "/".join([ROOT, *(quote(part, safe="") for part in [*session, *(parts or [""])])])
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


def redirect(*parts: str, **query: str | None) -> Response:
    return RedirectResponse(url(*parts, **query), 303)


def attachment(name: str, content: str | bytes) -> Response:
    if name.endswith(".csv"):
        # Without the mark, Excel takes UTF-8 for the local code page.
        content = BOM_UTF8 + (content.encode() if isinstance(content, str) else content)
    disposition = {"content-disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, headers=disposition, media_type="application/octet-stream")


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("wugd.server.web"), autoescape=True, trim_blocks=True
    )
    templates.globals.update(url=url, root=ROOT, version=VERSION, ipa=LETTERS)
    templates.filters.update(
        cell=cell, heading=heading, settings=settings, in_page_words=in_page_words
    )
    return templates
