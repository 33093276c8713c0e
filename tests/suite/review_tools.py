"""The programs that reviewers use, each started for one test with a profile of its own."""

import json
import os
import secrets
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

TYPIST = """
import json, sys, time, uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException

pipe, source, edits, target = json.load(sys.stdin)
local = uno.getComponentContext()
resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
while True:
    try:
        office = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ServiceManager")
        break
    except NoConnectException:
        time.sleep(0.5)
desktop = office.createInstance("com.sun.star.frame.Desktop")
book = desktop.loadComponentFromURL(source, "_blank", 0, ())
for place, text in edits.items():
    book.Sheets[0].getCellRangeByName(place).FormulaLocal = text  # Read as if it were typed.
book.storeAsURL(target, (PropertyValue(Name="FilterName", Value="Calc MS Excel 2007 XML"),))
book.close(True)
"""


@contextmanager
def running(command, **options):
    with subprocess.Popen(list(map(str, command)), start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def type_and_save(source, edits, target):
    """LibreOffice types into cells of the first sheet. Its `uno` module is the system Python's."""
    pipe, profile = secrets.token_hex(8), (target.parent / "office").as_uri()
    office = ["soffice", "--headless", "--norestore", f"-env:UserInstallation={profile}"]
    with running([*office, f"--accept=pipe,name={pipe};urp;"]):
        job = json.dumps([pipe, source.as_uri(), edits, target.as_uri()])
        subprocess.run(
            ["/usr/bin/python3", "-c", TYPIST], input=job.encode(), check=True, timeout=300
        )


@contextmanager
def label_studio(executable, folder):
    """A server on loopback that reports to nobody. Gives a function that calls its API."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    token = secrets.token_hex(20)
    quiet = {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false"}
    quiet |= {"SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": "", "FEATURE_FLAGS_OFFLINE": "true"}
    homes = dict.fromkeys(["HOME", "LABEL_STUDIO_BASE_DATA_DIR"], str(folder))
    command = [executable, "start", "--no-browser", "--data-dir", folder, "--port", port]
    command += ["--internal-host", "127.0.0.1", "--enable-legacy-api-token"]
    command += ["--username", "test@example.com", "--password", token, "--user-token", token]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def api(path, body=None):
        request = urllib.request.Request(
            f"http://127.0.0.1:{port}/api/{path}",
            body and json.dumps(body).encode(),
            {"Authorization": f"Token {token}", "Content-Type": "application/json"},
        )
        with direct.open(request, timeout=300) as response:
            return json.load(response)

    folder.mkdir()
    with running(command, env=quiet | homes, cwd=folder) as server:
        deadline = time.monotonic() + 900
        while True:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            assert server.poll() is None and time.monotonic() < deadline
            time.sleep(1)
        yield api
