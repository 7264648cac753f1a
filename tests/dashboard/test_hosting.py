"""The Procfile's server: behind a proxy, with quotas, and with sign-in."""

import asyncio
import http.client
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

import gadengine
from benchmarks.browser import PATIENCE, Server, button, decide, settle, start, until, upload
from gadengine.store import visitors

pytestmark = pytest.mark.browser
PROCFILE = (Path(__file__).parents[2] / "Procfile").read_text().removeprefix("web:").strip()
SITE = "graphs.localhost"  # browsers take it to be loopback
MODULES = Path(sys.prefix) / "node_modules"
NO_WAY_OUT = """
import os, sys

def refuse(event, details):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        host = details[1][0] if event == "socket.connect" else details[0]
        if host not in ("127.0.0.1", "localhost", "0.0.0.0", "::1", None):
            with open(os.environ["GADENGINE_HOME"] + "/outside", "a") as log:
                print(host, file=log)
            raise OSError("refused by the test")

sys.addaudithook(refuse)
"""


@contextmanager
def proxy(port):
    """It passes every byte on, and so the site's own host name."""

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        inner_reader, inner_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(copy(reader, inner_writer), copy(inner_reader, writer))

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    started = asyncio.run_coroutine_threadsafe(asyncio.start_server(relay, "127.0.0.1"), loop)
    yield f"http://{SITE}:{started.result().sockets[0].getsockname()[1]}"
    loop.call_soon_threadsafe(started.result().close)


def handshake(port, host, origin):
    headers = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    headers |= {"Sec-WebSocket-Key": "A" * 22 + "==", "Host": host, "Origin": origin}
    link = http.client.HTTPConnection("127.0.0.1", port)
    link.request("GET", "/_stcore/stream", headers=headers)
    return link.getresponse().status


def test_the_procfile_serves_behind_a_proxy_keeps_quotas_and_asks_no_outside_host(visit, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NO_WAY_OUT)
    for name, size in (("small.csv", 10), ("large.csv", 20_000)):
        (tmp_path / name).write_text("from,to\n" + "".join(f"a{n},a{n + 1}\n" for n in range(size)))
    gone, signed_in = (tmp_path / "visitors" / name for name in ("gone", "signed in"))
    visitors.note_anonymous_visit(gone)
    signed_in.mkdir()
    for path in (*gone.iterdir(), signed_in):
        os.utime(path, (0, 0))
    settings = {"ALLOWED_HOST": SITE, "GADENGINE_QUOTA_MB": "1", "PYTHONPATH": str(tmp_path)}
    with Server(tmp_path, PROCFILE, **settings) as server, proxy(server.port) as url:
        assert handshake(server.port, SITE, f"https://{SITE}:8443") == 101
        assert handshake(server.port, SITE, "https://elsewhere.localhost") == 403
        assert handshake(server.port, "elsewhere.localhost", "https://elsewhere.localhost") == 403
        page = visit(url)
        upload(page, tmp_path / "small.csv")
        start(page, "Run")
        expect(page.get_by_text("on the CPU")).to_be_visible()
        upload(page, tmp_path / "large.csv")
        page.get_by_role("button", name="Run").last.click()
        expect(page.get_by_role("alert")).to_contain_text("each visitor has 1 MB")
        page.get_by_role("link", name="Runs and exports").click()
        expect(page.get_by_text("deleted after 30 days without a visit")).to_be_visible()

        button(page, "Try again").click()
        expect(
            page.get_by_text("Running: Rings").or_(page.get_by_text("Running: ARISE"))
        ).to_be_visible()
        for worker in psutil.Process(server.process.pid).children():
            worker.kill()
        expect(page.get_by_role("alert")).to_contain_text("lack of memory")
        button(page, "Try again").click()
        until(page, lambda: page.get_by_text("Running:").count())
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 0
    assert len(list(tmp_path.glob("visitors/*/runs/*/run.json"))) == 1
    assert signed_in.exists() and not gone.exists()
    assert not (tmp_path / "outside").exists()


@pytest.mark.skipif(not (MODULES / "oidc-provider").is_dir(), reason="make test installs it by npm")
def test_sign_in_keeps_people_apart_and_names_them_in_verdicts(browser, tmp_path):
    server = Server(tmp_path, f"{PROCFILE} --address 127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    callback = f"{server.url}/oauth2callback"
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "secrets.toml").write_text(
        f"""[auth]
        redirect_uri = "{callback}"
        cookie_secret = "{"long and random " * 4}"
        client_id = "gadengine"
        client_secret = "not secret"
        server_metadata_url = "http://127.0.0.1:{port}/.well-known/openid-configuration"
        client_kwargs = {{ prompt = "login", code_challenge_method = "S256" }}
        """
    )

    @contextmanager
    def signed_in(name):
        with browser.new_context(viewport={"width": 1440, "height": 1000}) as context:
            page = context.new_page()
            page.set_default_timeout(PATIENCE)
            page.route(lambda address: "//127.0.0.1:" not in address, lambda route: route.abort())
            page.goto(server.url)
            button(page, "Sign in").wait_for()
            expect(page.get_by_text("Sample payment network")).to_have_count(0)
            button(page, "Sign in").click()
            page.locator("[name=login]").fill(name)
            page.locator("[name=password]").fill("any")
            for step in ("Sign-in", "Continue"):
                button(page, step).click()
            page.get_by_role("heading", name="Sample payment network").wait_for()
            page.get_by_role("link", name="Investigate").click()
            settle(page)
            yield page

    command = ["node", Path(__file__).with_name("provider.mjs"), MODULES, str(port), callback]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as provider, server:
        try:
            assert any("listening" in line for line in provider.stdout)
            for name, reviewed in (("a", 0), ("b", 0), ("a", 1)):
                with signed_in(name) as page:
                    expect(page.get_by_text(f"{reviewed} of 100 reviewed")).to_be_visible()
                    decide(page, "Confirm")
                    expect(page.get_by_text(f"{reviewed + 1} of 100 reviewed")).to_be_visible()
        finally:
            provider.kill()
    sample = gadengine.sample_graph()
    logs = [gadengine.Library(own).verdicts(sample).log() for own in tmp_path.glob("visitors/*")]
    assert sorted(log["who"].tolist() for log in logs) == [["Analyst a"] * 2, ["Analyst b"]]
    assert not list(tmp_path.glob("visitors/*/last-anonymous-visit"))
