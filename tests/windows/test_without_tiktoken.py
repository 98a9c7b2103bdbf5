"""tiktoken has no wheel for Windows on Arm."""

import subprocess
import sys

WITHOUT = "import sys; sys.modules['tiktoken'] = None; from swarmhooks.__main__ import main; main()"


def test_the_estimate_serves_even_with_the_vocabulary_on_disk(planned, vocabulary_dir, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(vocabulary_dir))

    done = subprocess.run(
        [sys.executable, "-c", WITHOUT, "context"], cwd=planned, capture_output=True, text=True
    )

    assert "2.1" in done.stdout, done.stderr
    assert "estimate" in done.stdout + done.stderr
