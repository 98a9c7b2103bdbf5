"""Hooks declared in files: Open Agent Harness definitions, and plugins' and Copilot's hooks.json."""
