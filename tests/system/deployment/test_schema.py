"""schemathesis makes requests from the OpenAPI document, and holds the answers to it.

WUGD_TEST_EXAMPLES sets how many for each operation.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import wugd

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance"
CHECKS += ",response_headers_conformance,response_schema_conformance"


# The second could revoke its own key, and would then learn nothing of other routes.
@pytest.mark.parametrize(("scope", "keys"), [("write", "exclude"), ("admin", "include")])
def test_no_server_error_and_no_departure_from_the_schema(server, tmp_path, scope, keys):
    key = wugd.create_key(f"schemathesis-{scope}", scope=scope).key
    options = {
        "header": f"Authorization: Bearer {key}",
        f"{keys}-path-regex": "^/v1/keys",
        "checks": CHECKS,
        "phases": "examples,fuzzing",
        "max-examples": os.environ.get("WUGD_TEST_EXAMPLES", 3),
        "seed": 1,
        "generation-database": "none",
        "suppress-health-check": "all",
        "request-timeout": 120,
        "max-redirects": 0,
    }
    # The first request builds it, which on a busy machine takes longer than schemathesis waits.
    server.http.get("/openapi.json").raise_for_status()
    program = Path(sys.executable).with_name("schemathesis")
    arguments = [f"--{name}={value}" for name, value in options.items()]
    subprocess.run(
        [program, "run", f"{server.url}/openapi.json", *arguments], cwd=tmp_path, check=True
    )
