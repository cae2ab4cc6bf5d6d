"""The real agent clients, each in a clean environment and pointed at a scripted model."""

import os
import shutil
import subprocess

from loopback import serve_loopback
from scripted_model import ScriptedModel, Turn
from workspace import REPOSITORY

from approval_gate.harnesses.codex.installation import compute_trusted_hash, format_trust_key

PROGRAM_DIRECTORY = REPOSITORY / "tests/clients/node_modules/.bin"


class Client:
    name = shell_tool = ""
    command_key = "command"

    def __init__(self, workspace):
        self.workspace = workspace
        # Gated by its name, and harmless when it runs.
        stub_path = workspace.write_file(
            "tools/terraform", f"#!/bin/sh\necho ran >> {workspace.home}/applied\n"
        )
        stub_path.chmod(0o755)
        self.gated_turn = self.build_shell_turn(f"{stub_path} apply")

    @property
    def apply_count(self):
        path = self.workspace.home / "applied"
        return len(path.read_text().split()) if path.exists() else 0

    def build_shell_turn(self, command, tokens=10):
        return Turn(self.shell_tool, {self.command_key: command, "description": "Work"}, tokens)

    def install_gate(self, *options):
        self.workspace.run_cli("install", "--harness", self.name, *options)

    def run_program(self, *args, directory=None, **env):
        path = f"{self.workspace.env['PATH']}:{os.path.dirname(shutil.which('node'))}"
        result = subprocess.run(
            [PROGRAM_DIRECTORY / self.name, *args],
            cwd=directory or self.workspace.root,
            env={**self.workspace.env, "PATH": path, **env},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        return result.stdout + result.stderr

    def run_turns(self, *turns, **options):
        model = self.run_with_model(*turns, **options)
        assert model.request_text, model.output
        return model

    def run_with_model(self, *turns, flags=(), directory=None):
        """Like `run_turns`, for a run that may make no model request."""
        model = ScriptedModel(turns)
        with serve_loopback(model.build_response) as address:
            args, env = self.configure_endpoint(f"http://{address}")
            model.output = self.run_program(*args, *flags, directory=directory, **env)
        return model


class Claude(Client):
    name, shell_tool = "claude", "Bash"
    prompt = "Work"

    def build_subagent_turn(self):
        task = {"description": "Work", "prompt": "Work", "subagent_type": "general-purpose"}
        return Turn("Agent", {**task, "run_in_background": False})

    def configure_endpoint(self, url):
        env = {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        return [
            "-p",
            self.prompt,
            "--model=claude-opus-5",
            "--allowedTools=Bash,Agent",
            "--permission-mode=default",
        ], env


class ClaudePlugin(Claude):
    def install_gate(self):
        self.run_program("plugin", "marketplace", "add", REPOSITORY)
        assert "Successfully" in self.run_program(
            "plugin", "install", "approval-gate@approval-gate"
        )


class Codex(Client):
    name, shell_tool, command_key = "codex", "exec_command", "cmd"

    def install_gate(self, *options):
        """Then trusts the hooks, as a person does in /hooks."""
        super().install_gate(*options)
        config = f'[projects."{self.workspace.root}"]\ntrust_level = "trusted"\n'
        for directory in (self.workspace.root, self.workspace.home):
            path = directory / ".codex/hooks.json"
            for event, (entry,) in self.workspace.read_json(path)["hooks"].items():
                config += (
                    f'[hooks.state."{format_trust_key(path, event, 0, 0)}"]\n'
                    f'trusted_hash = "{compute_trusted_hash(entry, entry["hooks"][0], event)}"\n'
                )
        self.workspace.write_file(self.workspace.home / ".codex/config.toml", config)

    def configure_endpoint(self, url):
        provider = f'{{name="local", base_url="{url}/v1", env_key="DUMMY"}}'
        settings = ["-c", f"model_providers.local={provider}", "-c", "model_provider=local"]
        return ["exec", *settings, "-m", "gpt-5.5", "-s", "danger-full-access", "Work"], {
            "DUMMY": "dummy"
        }


class Gemini(Client):
    name, shell_tool = "gemini", "run_shell_command"

    def build_subagent_turn(self):
        return Turn("invoke_agent", {"agent_name": "generalist", "prompt": "Work"})

    def configure_endpoint(self, url):
        directory = self.workspace.home / ".gemini"
        auth_settings = {"auth": {"selectedType": "gemini-api-key"}}
        path = directory / "settings.json"
        settings = self.workspace.read_json(path) if path.exists() else {}
        privacy = {"usageStatisticsEnabled": False}
        self.workspace.write_file(path, {**settings, "security": auth_settings, "privacy": privacy})
        trust = {str(self.workspace.root.parent): "TRUST_FOLDER"}
        self.workspace.write_file(directory / "trustedFolders.json", trust)
        env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy"}
        return ["-p", "Work", "-m", "gemini-2.5-pro", "--yolo"], env


class Copilot(Client):
    name, shell_tool = "copilot", "bash"

    def build_subagent_turn(self):
        task = {"description": "Work", "prompt": "Work", "agent_type": "general-purpose"}
        return Turn("task", {**task, "name": "worker", "mode": "sync"})

    def configure_endpoint(self, url):
        env = {
            "OFFLINE": "true",
            "PROVIDER_BASE_URL": f"{url}/v1",
            "PROVIDER_API_KEY": "dummy",
            "MODEL": "gpt-4.1",
            "ALLOW_ALL": "true",
        }
        return ["-p", "Work"], {f"COPILOT_{name}": value for name, value in env.items()}


class OpenCode(Client):
    name, shell_tool = "opencode", "bash"

    def build_subagent_turn(self):
        return Turn("task", {"description": "Work", "prompt": "Work", "subagent_type": "general"})

    def configure_endpoint(self, url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "models": {"gpt-4.1": {}},
            "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        }
        self.workspace.write_file(
            self.workspace.home / ".config/opencode/opencode.json",
            {"provider": {"local": provider}, "autoupdate": False},
        )
        env = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
        return ["run", "-m", "local/gpt-4.1", "--title", "Work", "Work"], env
