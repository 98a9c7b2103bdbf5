"""Each host program: how to start it offline, and its names for the script's tools."""

import json
import os
from pathlib import Path

from rig.script import prompt, say, shell
from rig.wire import Call

# The namespace is the run's own, so the port is always free.
PORT = 8399
URL = f"http://127.0.0.1:{PORT}"


def installed():
    """The folder of the pinned programs. Skips the test without it."""
    import pytest

    folder = Path(os.environ.get("SWARMHOOKS_TEST_HOSTS", ""), "node_modules", ".bin")
    if "SWARMHOOKS_TEST_HOSTS" not in os.environ or not folder.is_dir():
        pytest.skip("SWARMHOOKS_TEST_HOSTS does not name an npm install of tests/rig/package.json")
    return folder.resolve()


def _seed(path, text):
    """Settings are written once, since the host and the test add trust and plugins to them."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


class Program:
    executable: str
    model: str
    patch_model = None
    """A model to which the host offers the patch tool in place of write and edit."""
    reads_before_edit = False
    subagents_run_in_background = False
    has_subagents = True
    summarised_tokens = 100
    """The size that the model reports for a summary request."""

    def compaction(self):
        return [shell("echo filling", tokens=99_000)]

    def subagent_answer(self, text):
        """The calls with which a subagent must finish, if text will not do."""
        return []


class SlowToCompact(Program):
    """Summarises only a long history that spans two prompts, and may do so in the background."""

    def compaction(self):
        return [
            shell("echo padding", filler=3000),
            say(filler=3000),
            prompt("Carry on."),
            shell("echo filling", filler=1000, tokens=900_000),
            shell("sleep 2"),
        ]


class OpenCode(Program):
    executable, model, patch_model = "opencode", "fake-model", "gpt-5.5"
    name = "opencode"

    def configure(self, home, project, model):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
            "models": {
                name: {"limit": {"context": 100_000, "output": 4000}}
                for name in (self.model, self.patch_model, "other-model")
            },
        }
        config = {"share": "disabled", "enabled_providers": ["fake"], "provider": {"fake": provider}}
        _seed(home / f".config/{self.name}/{self.name}.json", json.dumps(config))
        switches = ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        # Plugins wait for a package install at start-up, which offline mode fails at once.
        return {"npm_config_offline": "true"} | {
            f"{self.name.upper()}_DISABLE_{name}": "1" for name in switches
        }

    def arguments(self, text, model, resume, extra):
        flags = ["--print-logs", "--format", "json", "--model", f"fake/{model}"]
        return ["run", *flags, *["--continue"] * resume, *extra, text]

    def write(self, path, text):
        return Call("write", {"filePath": path, "content": text})

    def edit(self, path, old, new):
        return Call("edit", {"filePath": path, "oldString": old, "newString": new})

    def patch(self, text):
        return Call("apply_patch", {"patchText": text})

    def read(self, path):
        return Call("read", {"filePath": path})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Scripted command"})

    def subagent(self, agent, task):
        return Call("task", {"description": "Scripted", "prompt": task, "subagent_type": agent or "general"})


class Codex(Program):
    executable, model, patch_model = "codex", "gpt-5.5", "gpt-5.5"
    subagents_run_in_background = True

    def configure(self, home, project, model):
        lines = [
            f"model = {json.dumps(model)}",
            'model_provider = "fake"',
            "model_auto_compact_token_limit = 90000",
            'sandbox_mode = "workspace-write"',
            "check_for_update_on_startup = false",
            "[analytics]\nenabled = false",
            '[model_providers.fake]\nname = "fake"\nwire_api = "responses"\nenv_key = "FAKE_API_KEY"',
            f'base_url = "{URL}/v1"',
            f'[projects.{json.dumps(str(project))}]\ntrust_level = "trusted"\n',
        ]
        _seed(home / ".codex/config.toml", "\n".join(lines))
        return {"FAKE_API_KEY": "dummy"}

    def arguments(self, text, model, resume, extra):
        flags = ["--json", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "--model", model]
        return ["exec", *flags, *extra, *["resume", "--last"] * resume, text]

    def patch(self, text):
        return Call("apply_patch", text)

    def read(self, path):
        return self.shell(f"cat '{path}'")

    def shell(self, command):
        return Call("exec_command", {"cmd": command})

    def subagent(self, agent, task):
        return Call("spawn_agent", {"message": task, "agent_type": agent or "explorer"}, "multi_agent_v1")


class ClaudeCode(SlowToCompact):
    executable, model = "claude", "sonnet"
    reads_before_edit = True

    def configure(self, home, project, model):
        return {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": str(home.parent / "tmp"),
        }

    def arguments(self, text, model, resume, extra):
        flags = ["--model", model, "--permission-mode", "default", "--autocompact", "100000"]
        tools = ["--allowedTools", "Read,Write,Edit,Bash,Agent"]
        return ["-p", text, *["--continue"] * resume, *flags, *tools, *extra]

    def write(self, path, text):
        return Call("Write", {"file_path": path, "content": text})

    def edit(self, path, old, new):
        return Call("Edit", {"file_path": path, "old_string": old, "new_string": new})

    def read(self, path):
        return Call("Read", {"file_path": path})

    def shell(self, command):
        return Call("Bash", {"command": command, "description": "Scripted command"})

    def subagent(self, agent, task):
        fixed = {"description": "Scripted", "run_in_background": False}
        return Call("Agent", {"subagent_type": agent or "general-purpose", "prompt": task, **fixed})


class Copilot(SlowToCompact):
    executable, model, patch_model = "copilot", "fake-model", "gpt-5.4"

    def configure(self, home, project, model):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_MODEL": model,
            # Exactly "true" also trusts the folder, without which its hooks are skipped.
            "COPILOT_ALLOW_ALL": "true",
        }

    def arguments(self, text, model, resume, extra):
        return ["-p", text, *["--continue"] * resume, *extra]

    def write(self, path, text):
        return Call("create", {"path": path, "file_text": text})

    def edit(self, path, old, new):
        return Call("edit", {"path": path, "old_str": old, "new_str": new})

    def patch(self, text):
        return Call("apply_patch", text)

    def read(self, path):
        return Call("view", {"path": path})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Scripted command"})

    def subagent(self, agent, task):
        fixed = {"name": "scout", "description": "Scripted", "mode": "sync"}
        return Call("task", {"agent_type": agent or "explore", "prompt": task, **fixed})


class Gemini(SlowToCompact):
    executable, model = "gemini", "gemini-2.5-pro"

    def configure(self, home, project, model):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        _seed(home / ".gemini/settings.json", json.dumps(settings))
        return {
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def arguments(self, text, model, resume, extra):
        return [
            "-p",
            text,
            *["--resume=latest"] * resume,
            "--model",
            model,
            "--approval-mode",
            "yolo",
            *extra,
        ]

    def write(self, path, text):
        return Call("write_file", {"file_path": path, "content": text})

    def edit(self, path, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "Scripted edit"}
        return Call("replace", {"file_path": path, **change})

    def read(self, path):
        return Call("read_file", {"file_path": path})

    def shell(self, command):
        return Call("run_shell_command", {"command": command, "description": "Scripted command"})

    def subagent(self, agent, task):
        return Call("invoke_agent", {"agent_name": agent or "generalist", "prompt": task})

    def subagent_answer(self, text):
        return [Call("complete_task", {"result": {"response": text}})]


class Kilo(OpenCode):
    name = "kilo"

    @property
    def executable(self):
        """Its package puts no link among the others."""
        return str(installed().parent / "@kilocode/cli-linux-x64/bin/kilo")

    def arguments(self, text, model, resume, extra):
        return super().arguments(text, model, resume, ["--auto", *extra])


class Pi(Program):
    executable, model = "pi", "fake-model"
    has_subagents = False

    def configure(self, home, project, model):
        models = [{"id": model, "contextWindow": 100_000}]
        provider = {"baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": "dummy", "models": models}
        _seed(home / ".pi/agent/models.json", json.dumps({"providers": {"fake": provider}}))
        _seed(home / ".pi/agent/settings.json", json.dumps({"compaction": {"keepRecentTokens": 1}}))
        return {"PI_OFFLINE": "1"}

    def arguments(self, text, model, resume, extra):
        flags = ["--approve", "--provider", "fake", "--model", model]
        return [*flags, *["--continue"] * resume, *extra, "-p", text]

    def write(self, path, text):
        return Call("write", {"path": path, "content": text})

    def edit(self, path, old, new):
        return Call("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]})

    def read(self, path):
        return Call("read", {"path": path})

    def shell(self, command):
        return Call("bash", {"command": command})


class Qwen(Gemini):
    executable, model = "qwen", "fake-model"
    # It takes this from the history's size, and rejects a summary that saves nothing.
    summarised_tokens = 180_000
    reads_before_edit = True

    def configure(self, home, project, model):
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "tools": {"todoWrite": {"enabled": True}},
            "memory": {"enableManagedAutoMemory": False},
        }
        _seed(home / ".qwen/settings.json", json.dumps(settings))
        return {"OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_API_KEY": "dummy", "OPENAI_MODEL": model}

    def compaction(self):
        return [shell("echo padding", filler=3000), shell("echo filling", tokens=185_000), shell("sleep 2")]

    def arguments(self, text, model, resume, extra):
        return ["--yolo", *["--continue"] * resume, *extra, "-p", text]

    def edit(self, path, old, new):
        return Call("edit", {"file_path": path, "old_string": old, "new_string": new})

    def subagent(self, agent, task):
        fixed = {"description": "Scripted", "run_in_background": False}
        return Call("agent", {"subagent_type": agent or "general-purpose", "prompt": task, **fixed})

    def subagent_answer(self, text):
        return []


PROGRAMS = {
    "opencode": OpenCode(),
    "claude-code": ClaudeCode(),
    "codex": Codex(),
    "copilot": Copilot(),
    "gemini": Gemini(),
    "pi": Pi(),
    "qwen": Qwen(),
    "kilo": Kilo(),
}
ALL_HOSTS = tuple(PROGRAMS)
HOSTS = ALL_HOSTS[:5]
"""Real runs are slow, so the others join only the main scenarios."""
