"""The generated .proto files say what the pydantic models say."""

import pytest
from doors import OPERATIONS
from google.protobuf.descriptor import FieldDescriptor as Field
from wugd.server.grpc.codec import method_of

SCALARS = {
    Field.CPPTYPE_DOUBLE: "number",
    Field.CPPTYPE_BOOL: "boolean",
    Field.CPPTYPE_STRING: "string",
}
# Protobuf has no list of lists, map of maps or union of scalars, so its JSON types stand in.
WELL_KNOWN = {"ListValue": ["string"], "Value": "number", "Any": "anything", "Struct": "maps"}


def described(message):
    return WELL_KNOWN.get(message.name) or {
        field.name: described_field(field) for field in message.fields
    }


def described_field(field):
    if field.message_type and field.message_type.GetOptions().map_entry:
        return ("map", described_field(field.message_type.fields_by_name["value"]))
    item = (
        described(field.message_type)
        if field.message_type
        else SCALARS.get(field.cpp_type, "integer")
    )
    return [item] if field.is_repeated else item


def declared(schema, definitions):
    if "$ref" in schema:
        return declared(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        # Protobuf has a message's long form, and none of its shorthands.
        options = [option for option in schema["anyOf"] if option.get("type") != "null"]
        return declared(
            max(options, key=lambda option: "$ref" in option or "anyOf" in option), definitions
        )
    if "properties" in schema:
        return {name: declared(field, definitions) for name, field in schema["properties"].items()}
    if schema.get("additionalProperties") is True:
        return "anything"
    if "additionalProperties" in schema.get("additionalProperties", {}):
        return "maps"
    if schema["type"] == "object":
        return ("map", declared(schema["additionalProperties"], definitions))
    return [declared(schema["items"], definitions)] if schema["type"] == "array" else schema["type"]


@pytest.mark.parametrize("name", OPERATIONS)
def test_fields_have_the_same_names_and_types(name):
    operation = OPERATIONS[name]
    method = method_of(operation)
    for model, message in [
        (operation.request, method.input_type),
        (operation.result, method.output_type),
    ]:
        schema = model.model_json_schema()
        assert described(message) == declared(schema, schema.get("$defs", {}))


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_zero_that_is_sent_is_not_mistaken_for_the_default(name):
    operation = OPERATIONS[name]
    for field in method_of(operation).input_type.fields:
        twin = operation.request.model_fields[field.name]
        if not (field.is_repeated or twin.is_required()) and twin.default != field.default_value:
            assert field.has_presence, f"{field.full_name} should be optional"


def test_every_rpc_is_an_operation():
    methods = {method_of(operation) for operation in OPERATIONS.values()}
    declared_methods = {other for method in methods for other in method.containing_service.methods}
    assert {method.name for method in declared_methods - methods} == {"PredictStream", "WatchJob"}
