"""Downloads, from a server on loopback. Everywhere else in the tests they are off."""

import csv
import hashlib
import io
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import wugd
import xlsxwriter
from wugd import downloads
from wugd.settings import Settings
from wugd.studies import Setting

WUGS = "wug/kuzum99__turkish_testing.txt"
SURVEY = "hungarian/kuzum99__HayesZurawSiptarLonde_webSurveyData.tsv"


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    """Serves what `publish` is given, and lists the paths that it was `asked` for."""
    served, sources = {}, downloads.sources()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(200 if self.path in served else 404)
            self.end_headers()
            self.wfile.write(served.get(self.path, b""))

        def log_message(self, *_):
            pass

    def publish(name, content, new_checksum=True):
        served["/{repository}/{commit}/{path}".format(**sources[name])] = content
        if new_checksum:
            sources[name]["sha256"] = hashlib.sha256(content).hexdigest()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.publish = [], publish
        monkeypatch.setattr(downloads, "sources", lambda: sources)
        monkeypatch.setenv("WUGD_HOME", str(tmp_path))
        monkeypatch.setenv("WUGD_DOWNLOADS", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def kept(home):
    return [path.read_bytes() for path in home.rglob("*") if path.is_file()]


def test_downloads_are_off_in_the_tests_and_from_github_elsewhere():
    assert Settings.from_environment().downloads == "off"
    assert Settings.model_fields["downloads"].default.host == "raw.githubusercontent.com"


def test_a_file_is_fetched_once(mirror, monkeypatch):
    mirror.publish(WUGS, b"b u n t\t0.5\n")
    assert Setting(0, None, {}).need(WUGS).content == b"b u n t\t0.5\n"
    assert Setting(0, None, {}).file(WUGS, "It").content == b"b u n t\t0.5\n"
    monkeypatch.setenv("WUGD_DOWNLOADS", "off")
    assert Setting(0, None, {}).need(WUGS).name == WUGS
    assert len(mirror.asked) == 1


@pytest.mark.parametrize("cause", ["answered 404", "wrong checksum", "could not be reached"])
def test_a_failure_says_how_to_give_the_file(mirror, tmp_path, cause):
    if cause == "wrong checksum":
        mirror.publish(WUGS, b"tampered", new_checksum=False)
    elif cause == "could not be reached":
        mirror.RequestHandlerClass = lambda *_: None
    with pytest.raises(wugd.InvalidInput, match=f"{WUGS} could not be .*{cause}.*--data DIR"):
        Setting(0, None, {}).need(WUGS)
    setting = Setting(0, None, {})
    assert setting.file(WUGS, "The test") is None and cause in setting.warnings[0]
    assert kept(tmp_path) == []


def test_nothing_is_fetched_if_given_data_or_told_not_to(mirror, monkeypatch, tmp_path):
    mirror.publish(WUGS, b"b u n t\t0.5\n")
    for files, name in (tmp_path, WUGS), ({"other": b""}, WUGS), ({}, "unlisted.txt"):
        with pytest.raises(wugd.InvalidInput, match=name):
            Setting(0, None, files).need(name)
    monkeypatch.setenv("WUGD_DOWNLOADS", "off")
    with pytest.raises(wugd.InvalidInput, match=r"WUGD_DOWNLOADS is off.*--data DIR"):
        Setting(0, None, {}).need(WUGS)
    assert mirror.asked == []


def test_the_workbooks_personal_columns_are_not_kept(mirror, tmp_path):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        book.add_worksheet("About").write_row(0, 0, ["Web survey", "2009"])
        sheet = book.add_worksheet("Data")
        sheet.write_row(0, 0, ["age", "sex", "stem", "option_chosen", "nak_rating", "nek_rating"])
        sheet.write_row(1, 0, [44, "private", "étt", "nek", 1, 7])
    mirror.publish(SURVEY, content.getvalue())
    lines = Setting(0, None, {}).need(SURVEY).text().splitlines()
    assert lines == ["stem\toption_chosen\tnak_rating\tnek_rating", "étt\tnek\t1\t7"]
    assert [file.decode().splitlines() for file in kept(tmp_path)] == [lines]


def test_a_remote_caller_cannot_name_a_folder(server, tmp_path):
    request = {"name": "frameworks", "files": str(tmp_path)}
    reply = server.http.post("/v1/study", json=request, headers=server.authorization)
    assert reply.status_code == 422 and "files" in reply.json()["error"]["message"]


def test_the_sources_are_those_of_the_public_data(public_data):
    lines = (public_data / "MANIFEST.tsv").read_text("utf-8").splitlines()
    manifest = {
        row["file"]: row for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    }
    for name, source in downloads.sources().items():
        row = manifest[name]
        assert [source[key] for key in ("repository", "commit", "path")] == [
            row["repo"],
            row["commit"],
            row["path"],
        ]
        assert source["sha256"] == row["sha256"] or name == SURVEY


def test_a_study_runs_on_what_it_downloads(mirror, public_data):
    mirror.publish(WUGS, (public_data / WUGS).read_bytes(), new_checksum=False)
    assert wugd.study("turkish") == wugd.study("turkish", data=public_data)
    assert len(mirror.asked) == 1
