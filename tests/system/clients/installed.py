"""Each client, installed in an empty folder as its README says, and how to run a program on it."""

import os
import re
import subprocess
import sys
from pathlib import Path

from running import UV

CLIENTS = Path(__file__).parents[3] / "clients"


def code_in(page):
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    return "\n".join(code for language, code in blocks if language != "sh")


def reaching(server):
    return {"WUGD_URL": server.url, "WUGD_ADDRESS": server.grpc_address, "WUGD_KEY": server.key}


class Installed:
    def __init__(self, folder):
        self.folder, self.environment = folder, {"LC_ALL": "C.UTF-8"}
        self.install()

    def call(self, *command, **environment):
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.folder,
            env=os.environ | self.environment | environment,
            capture_output=True,
            encoding="utf-8",
            timeout=900,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def run(self, source, *arguments, **environment):
        (self.folder / self.program).write_text(source, encoding="utf-8")
        return self.call(*self.command(), *arguments, **environment)


class Python(Installed):
    program, driver = "main.py", "scenario.py"

    def install(self):
        self.call(UV, "venv", "--python", sys.executable)
        self.call(UV, "pip", "install", "--python", ".venv", CLIENTS / "python")

    def command(self):
        return [self.folder / ".venv/bin/python", self.program]


class TypeScript(Installed):
    program, driver = "main.mjs", "scenario.mjs"

    def install(self):
        self.call("make", "--directory", CLIENTS, "typescript")
        (self.folder / "package.json").write_text("{}")
        self.call("npm", "install", "--install-links", CLIENTS / "typescript")

    def command(self):
        return ["node", "--expose-gc", self.program]

    def compiled(self, source):
        """As JavaScript, once its types are checked."""
        (self.folder / "main.mts").write_text(source, encoding="utf-8")
        tools = CLIENTS / "typescript/node_modules"
        options = ["--strict", "--noUncheckedIndexedAccess", "--skipLibCheck"]
        options += ["--module", "nodenext", "--types", "node"]
        self.call(tools / ".bin/tsc", *options, "--typeRoots", tools / "@types", "main.mts")
        return (self.folder / self.program).read_text(encoding="utf-8")


class R(Installed):
    program, driver = "main.R", "scenario.R"

    def install(self):
        self.environment["R_LIBS"] = str(self.folder)
        self.call("R", "CMD", "INSTALL", "--no-byte-compile", "--no-test-load", CLIENTS / "r")

    def command(self):
        return ["Rscript", self.program]


class Go(Installed):
    program, driver = "main.go", "scenario.go"

    def install(self):
        self.call("go", "mod", "init", "example")
        self.call("go", "mod", "edit", "-replace", f"wugd={CLIENTS / 'go'}")
        self.call("go", "get", "wugd")

    def command(self):
        return ["go", "run", "."]


class Java(Installed):
    program, driver = "Main.java", "Scenario.java"

    def install(self):
        self.call("make", "--directory", CLIENTS, "java/target/wugd-client.jar")

    def command(self):
        target = CLIENTS / "java/target"
        jars = [
            jar for jar in (target / "classpath").read_text().split(":") if jar.endswith(".jar")
        ]
        classpath = ":".join([str(target / "wugd-client.jar"), *jars])
        return ["java", "-XX:TieredStopAtLevel=1", "-cp", classpath, self.program]


KINDS = {"python": Python, "typescript": TypeScript, "r": R, "go": Go, "java": Java}
