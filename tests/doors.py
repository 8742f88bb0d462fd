"""Each door behind one interface: `door.call(operation, **request)` gives the result as a dict.

A request is written as REST takes it. A refusal raises `Refused`, whatever the door.
"""

import base64
import json
from contextlib import nullcontext
from itertools import count
from urllib.parse import quote

import grpc
import tomlkit
import wugd
from google.protobuf import json_format, message_factory
from running import command_in_process
from wugd.operations import all_operations
from wugd.server.grpc.codec import method_of
from wugd.server.rest.endpoint import WITH_BODY

OPERATIONS = {operation.name: operation for operation in all_operations()}

# Fields whose file a local door takes under another name.
LOCAL_NAMES = {"weights_file": "weights", "ucla_grammar": "model"}


def _is_file(value):
    return isinstance(value, dict) and ("text" in value or "content" in value)


class Refused(Exception):
    pass


class Findings(dict):
    """Compared without the names of its files, which differ from door to door."""

    def __eq__(self, other):
        unsaid = {"data": None, "settings": None}
        return isinstance(other, dict) and self | unsaid == other | unsaid


class Door:
    # Entered around the call alone, without the work of phrasing it. The benchmarks time that.
    stopwatch = nullcontext()

    def __init__(self, server, folder):
        self.server, self.folder, self._numbers = server, folder, count()

    def call(self, operation, /, **request):
        """The result, after checking that it fits the operation's schema."""
        operation = OPERATIONS[operation]
        result = operation.result.model_validate(self.send(operation, request))
        return Findings(result.model_dump(exclude_none=True))

    def file(self, content, name="data.txt"):
        path = self.folder / str(next(self._numbers)) / name
        path.parent.mkdir()
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def upload(self, file):
        return self.file(file.get("text", file.get("content")), file.get("name", "data.txt"))

    def with_experiment(self, request):
        """An experiment file, with the files that it names beside it."""
        if "text" in request:
            path = request["experiment"] = self.file(request.pop("text"), "experiment.toml")
            for file in request.pop("files", []):
                self.upload(file).rename(path.with_name(file["name"]))
        return request

    def with_files(self, request):
        """Local doors take paths where remote ones take content."""
        request = dict(request)
        if _is_file(data := request.get("data")):
            request |= {key: data[key] for key in data.keys() - {"text", "content", "name"}}
        if "languages" in request:
            request["languages"] = [self.upload(it["data"]) for it in request["languages"]]
        if "files" in request:
            request["files"] = list(map(self.upload, request["files"]))
        for field in request.keys() - {"result"}:
            if _is_file(request[field]):
                request[LOCAL_NAMES.get(field, field)] = self.upload(request.pop(field))
        if "grammar_text" in request:
            request["grammar"] = self.file(request.pop("grammar_text"), "grammar.toml")
        return request


class Library(Door):
    def send(self, operation, request):
        if operation.name == "create_experiment":
            request = self.with_experiment(request)
        request = self.with_files(request)
        if operation.name in ("predict", "tableau") and "tableaux" in request:
            request["candidates"] = {t["input"]: t["candidates"] for t in request.pop("tableaux")}
        try:
            adapter = getattr(self, operation.name, None) or getattr(wugd, operation.name)
            with self.stopwatch:
                result = adapter(**request)
        except (wugd.InvalidInput, wugd.NotFound) as error:
            raise Refused(str(error)) from None
        if isinstance(result, list | str):
            return {operation.returns: result}
        if isinstance(result, wugd.Tableaux):
            return {"constraints": result.constraints, "tableaux": json.loads(result.json())}
        return result

    def tableau(self, explain=False, **request):
        if request.keys() & {"show", "show_all", "comparative"}:
            return wugd.show_tableau(**request)
        return (wugd.explain if explain else wugd.tableau)(**request)

    def submit_job(self, operation, request, **key):
        return wugd.submit_job(operation, **self.with_files(request), **key)

    def save_model(self, model, text, **request):
        return wugd.save_model(model, self.file(text), **request)

    def delete_model(self, model):
        return wugd.delete_model(model)


# The arguments that an adapter adds to those of `Operation.command`.
ARGUMENTS = {
    "draw": ["pictures"],
    "report": ["operation", "result"],
    "fit_responses": ["experiment", "files"],
    "save_model": ["text", "model"],
}


class Command(Door):
    run = staticmethod(command_in_process)

    def send(self, operation, request):
        if operation.name == "submit_job":
            operation = OPERATIONS[request.pop("operation")]
            request = request.pop("request") | request | {"background": True}
        if operation.name == "create_experiment":
            request = self.with_experiment(request)
        request = self.with_files(request)
        arguments, positions = operation.words, ARGUMENTS.get(operation.name, operation.arguments)
        if "text" in request:
            request["text"] = self.file(request["text"])
        for field in request.keys() & {"pictures", "result"}:
            request[field] = self.file(json.dumps(request[field]))
        if "design" in request:
            request["design"] = self.file(tomlkit.dumps(request["design"]), "design.toml")
        if operation.command.startswith("design") and "items" in request:
            request["items"] = self.file("\n".join(request["items"]))
        if operation.name == "draw":
            arguments += [f"--model={model}" for model in request.pop("models", [])]
        for own in request.pop("tableaux", []):
            arguments += [f"--candidate={candidate}" for candidate in own["candidates"]]
            request["inputs"] = [own["input"]]
        values = [request.pop(field) for field in positions if field in request]
        arguments += [word for field, value in request.items() for word in _option(field, value)]
        arguments += ["--json"]
        values = [
            item for value in values for item in (value if isinstance(value, list) else [value])
        ]
        with self.stopwatch:
            done = self.run(*arguments, "--", *values)
        if done.returncode == 2:
            assert done.stdout == ""
            raise Refused(done.stderr)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


def _option(field, value):
    flag = "--" + field.replace("_", "-")
    if field == "open":
        return ["--open" if value else "--close"]
    if field in ("origins", "allow", "disallow"):
        return [f"{flag.removesuffix('s')}={origin}" for origin in value]
    if field == "show_all":
        return ["--all"] * value
    if isinstance(value, bool):
        return [flag] if value else ["--private"] if field == "public" else []
    if field == "a_priori":
        return [f"{flag}={pair['higher']} >> {pair['lower']}" for pair in value]
    if field == "compare":
        return [f"{flag}={pair['first']} vs {pair['second']}" for pair in value]
    if field in ("rivals", "contexts", "frames"):
        return [f"{flag.removesuffix('s')}={item}" for item in value]
    if field == "multipliers":
        return [f"--multiplier={it['name']}={','.join(it['constraints'])}" for it in value]
    if field in ("show", "scored", "always", "groups", "seen", "alternating"):
        return [f"{flag}={word}" for word in value]
    if field == "cores":
        return [f"--core={name}={band['low']}:{band['high']}" for name, band in value.items()]
    if isinstance(value, dict):
        flag = "--column" if field == "columns" else flag
        return [f"{flag}={name}={number}" for name, number in value.items()]
    return [f"{flag}={','.join(map(str, value)) if isinstance(value, list) else value}"]


def _base64(content):
    return base64.b64encode(content).decode()


class Rest(Door):
    def send(self, operation, request):
        method, path = operation.route.split()
        in_path = {name: request.pop(field) for name, field in operation.in_path.items()}
        path = path.format_map({name: quote(str(it), safe="") for name, it in in_path.items()})
        query = None if method in WITH_BODY else request
        body = json.dumps(request, default=_base64) if method in WITH_BODY else None
        with self.stopwatch:
            reply = self.server.http.request(
                method, path, params=query, content=body, headers=self.server.authorization
            )
        if reply.status_code in (404, 413, 422):
            raise Refused(reply.json()["error"]["message"])
        assert reply.status_code == 200, reply.text
        return reply.json()


class Grpc(Door):
    def send(self, operation, request):
        method = method_of(operation)
        asked, answer = map(
            message_factory.GetMessageClass, (method.input_type, method.output_type)
        )
        inner, result = request.pop("request", None), request.pop("result", None)
        message = json_format.ParseDict(_long_form(method.input_type, request), asked())
        if result is not None:
            kind = method_of(OPERATIONS[request["operation"]]).output_type
            packed = message_factory.GetMessageClass(kind)()
            message.result.Pack(json_format.ParseDict(result, packed))
        if inner is not None:
            kind = method_of(OPERATIONS[request["operation"]]).input_type
            packed = message_factory.GetMessageClass(kind)()
            message.request.Pack(json_format.ParseDict(_long_form(kind, inner), packed))
        rpc = self.server.channel.unary_unary(
            f"/wugd.v1.{operation.rpc}", asked.SerializeToString, answer.FromString
        )
        try:
            with self.stopwatch:
                reply = rpc(message, metadata=list(self.server.authorization.items()))
            fields = _without_absent(_with_defaults(reply), operation)
            if operation.name == "show_job" and "result" in fields:
                fields["result"] = _without_absent(
                    fields["result"], OPERATIONS[fields["operation"]]
                )
            return fields
        except grpc.RpcError as error:
            assert error.code() in (grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.NOT_FOUND), (
                error
            )
            raise Refused(error.details()) from None


def _long_form(message, value):
    """Spells out the shorthands that JSON allows and protobuf does not."""
    if isinstance(value, bytes):
        return _base64(value)
    if message is None or message.GetOptions().map_entry:
        return value
    if message.name == "ConstraintValues":
        return {{dict: "by_name", list: "in_order"}.get(type(value), "default"): value}
    if isinstance(value, list):
        return [_long_form(message, item) for item in value]
    if isinstance(value, str):
        return {"output": value}
    return {k: _long_form(message.fields_by_name[k].message_type, v) for k, v in value.items()}


def _without_absent(fields, operation):
    """Protobuf cannot tell a list that is absent from an empty one."""
    absent = {name for name, it in operation.result.model_fields.items() if it.default is None}
    return {name: it for name, it in fields.items() if it != [] or name not in absent}


def _with_defaults(message):
    fields = json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    fields.get("result", {}).pop("@type", None)
    return fields


DOORS = {"library": Library, "command": Command, "rest": Rest, "grpc": Grpc}
