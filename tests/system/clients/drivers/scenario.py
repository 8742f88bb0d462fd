"""Takes the steps in a file, and prints a line of JSON for each."""

import json
import ssl
import sys
from pathlib import Path

from wugd_client import Client, WugdError


def take(step):
    request, timeout = step["request"], step["timeout"]
    tls = ssl.create_default_context(cafile=step["ca"]) if "ca" in step else None
    with Client(step["url"], step["key"], tls=tls) as wugd:
        if step["as"] == "job":
            job = wugd.submit_job(operation=step["operation"], request=request)
            return wugd.wait(job["job"], timeout)
        in_path = [request.pop("model")] if "model" in request else []
        return wugd.call(step["operation"], *in_path, timeout=timeout, **request)


for step in json.loads(Path(sys.argv[1]).read_bytes()):
    try:
        print(json.dumps(take(step)))
    except WugdError as error:
        print(json.dumps({"error": error.code, "message": str(error)}))
