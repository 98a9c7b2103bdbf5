"""The page in headless Chromium, served from loopback so that every request shows."""

import os
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hosts.player import Player
from report.story import Page, build_history, report
from support import write

CHROMIUM = shutil.which("chromium")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --enable-logging=stderr --dump-dom""".split()
MARKUP = "<img src=x onerror=document.write(1)>"
pytestmark = [pytest.mark.real_host, pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")]


def browse(html, profile):
    """The document as Chromium built it, the paths that it asked for, and its console."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(html.encode())

    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        command = [CHROMIUM, *FLAGS, *as_root, f"--user-data-dir={profile}", url]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
        server.shutdown()
    return Page(done.stdout), asked, re.findall(r"CONSOLE.*", done.stderr)


def test_markup_stays_text_and_nothing_is_loaded(project, cli, tmp_path):
    build_history(project, [(f"{MARKUP}.c", "b.h", 6), ("c.sql", "d.txt", 6), ("e.sql", "f.txt", 6)])
    write(project / ".swarm/plan.md", f"- [ ] Escape `{MARKUP}` </pre><script>1</script>\n")
    write(project / ".swarm/knowledge.jsonl", f'{{"lesson": "Never render {MARKUP} as it is."}}\n')
    player = Player("claude-code", project)
    player.open()
    player.before_shell(f"git push --force '{MARKUP}'")
    page, asked, console = browse(report(project).html, tmp_path / "profile")
    assert (asked, console) == (["/"], [])
    assert not [
        tag for tag, attributes in page.elements if tag in ("img", "script") or "onerror" in attributes
    ]
    for section in ("plan", "lessons", "coupling", "stopped", "agent-1"):
        assert MARKUP in page.text(section), section


def test_the_policy_would_stop_markup_that_got_through(project, tmp_path):
    _, asked, console = browse(
        report(project).html.replace("<body>", f"<body>{MARKUP}"), tmp_path / "profile"
    )
    assert asked == ["/"]
    assert "Content Security Policy" in " ".join(console)
