"""Firefox keeps each local file's storage apart. Playwright cannot drive its stock build; Marionette can."""

import json
import shutil
import socket
import subprocess
import time

import pytest

import dpl

FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
pytestmark = pytest.mark.skipif(FIREFOX is None, reason="firefox is not on PATH")


def eventually(find):
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


class Firefox:
    """Marionette's messages are JSON, each after its length and a colon."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.ask("NewSession")
        # Under automation Firefox lets local files share their storage, which it does not do for its users.
        self.ask("SetContext", "Marionette", value="chrome")
        script = "Services.prefs.setBoolPref('security.fileuri.strict_origin_policy', true)"
        self.ask("ExecuteScript", script=script, args=[])
        self.ask("SetContext", "Marionette", value="content")

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def ask(self, command, family="WebDriver", **parameters):
        message = json.dumps([0, 0, f"{family}:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return (result or {}).get("value")

    def on(self, selector, command, **parameters):
        (found,) = self.ask("FindElement", using="css selector", value=selector).values()
        return self.ask(command, id=found, **parameters)

    def open(self, path):
        self.ask("Navigate", url=f"{path.as_uri()}#sort=input")

    def progress(self):
        return self.on("#progress", "GetElementText")


@pytest.fixture
def firefox(tmp_path):
    (profile := tmp_path / "profile").mkdir()
    wishes = {"marionette.port": 0, "browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in wishes.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--marionette", "--remote-allow-system-access", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            note = profile / "MarionetteActivePort"
            port = eventually(lambda: note.exists() and note.read_text())
            with (
                socket.create_connection(("127.0.0.1", int(port)), 60) as link,
                link.makefile("rwb") as stream,
            ):
                yield Firefox(stream)
        finally:
            process.terminate()


def test_work_survives_a_reload_and_travels_to_another_report_as_a_file(firefox, harbour_run, tmp_path):
    firefox.open(harbour_run.report(tmp_path / "first.html"))
    firefox.on('[data-index="1"]', "ElementClick")
    firefox.on("#confirm", "ElementSendKeys", text="j ")
    assert firefox.progress() == "1 corrected, 0 confirmed"
    firefox.on("#confirm", "ElementClick")
    firefox.ask("Refresh")
    assert firefox.progress() == "1 corrected, 1 confirmed"

    firefox.on("#download", "ElementClick")
    (gold,) = eventually(lambda: [path for path in tmp_path.glob("gold-*.jsonl") if path.stat().st_size])
    run = dpl.denoise(harbour_run.corpus, preset="fast", gold=gold)
    assert [label.evidence for label in run if label.given_as_gold] == [(0, 1), (2,)]

    firefox.open(harbour_run.report(tmp_path / "second.html"))
    assert firefox.progress() == "0 corrected, 0 confirmed"
    firefox.on("#file", "ElementSendKeys", text=str(gold))
    assert eventually(lambda: firefox.on("#message", "GetElementText")) == "Loaded 2 questions."
    assert firefox.progress() == "1 corrected, 1 confirmed"
