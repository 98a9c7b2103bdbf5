"""The family of secrets: files that are fine to hand to a program, and not to show. Known by their names."""

from __future__ import annotations

_NAMES = frozenset(
    """.env .envrc .flaskenv .dev.vars .netrc _netrc .pgpass pgpass.conf .my.cnf .pypirc .npmrc .yarnrc.yml
    .vault-token .s3cfg .boto .htpasswd .secrets credentials.json .credentials.json credentials.toml
    secrets.json secrets.yml secrets.yaml secrets.toml kubeconfig terraform.tfstate""".split()
)
_STARTS = (".env.", ".env-", ".env_", ".dev.vars.", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_JSON_STARTS = ("service-account", "service_account", "serviceaccount", "client_secret")
_ENDINGS = (".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", "_key")
_PATHS = (
    *("/.kube/config", "/.docker/config.json", "/.cargo/credentials", "/.gem/credentials", "/etc/shadow"),
    *(
        "/.terraform.d/credentials.tfrc.json",
        "/rclone/rclone.conf",
        "/.codex/auth.json",
        "/composer/auth.json",
    ),
)
_HARMLESS_WORDS = frozenset(
    """example examples sample samples template tmpl tpl dist default defaults schema pub public md
    ts js mjs py go rs rb sh j2 enc gpg age vault""".split()
)
_IN_SSH_FOLDER = ("config", "known_hosts", "authorized_keys", "allowed_signers", "environment", "rc")

BY_CONTENT = {
    (".pem", "_key"): r"PRIVATE KEY",
    (".npmrc", ".yarnrc.yml"): r"(?im)^[^#;\n]*(_auth|token|password)\w*\s*[=:]\s*+(?![\"']?\$)\S",
    (".envrc",): r"(?i)(key|token|secret|passw)\w*=(?![\"']?\$)\S|://[^\s/:]+:[^\s/$]+@",
}
"""Files with these endings are as often harmless. What shows that one is not."""
PUBLIC_WORDS = ("cert", "crt", "chain", "ca", "cacert", "fullchain", "bundle", "csr", "pubkey")
"""For a `.pem` file that cannot be looked at."""

_PLAIN_ENDINGS = tuple(
    """_PORT _HOST _HOSTNAME _BASE_URL _NODE_ENV _APP_ENV _DEBUG _LEVEL _MODE _REGION _VERSION _TIMEOUT
    _ENABLE _ENABLED _DISABLE _DISABLED""".split()
)


def seeks_plain_settings(pattern: str) -> bool:
    """As `^PORT=` does: each alternative is the name of a setting that is never a secret."""
    names = [name.strip("^()=\\") for name in pattern.split("|")]
    return all(name.isidentifier() and f"_{name}".endswith(_PLAIN_ENDINGS) for name in names)


def words_of(name: str) -> list[str]:
    return name.replace("-", ".").replace("_", ".").split(".")


def is_secret_file(path: str) -> bool:
    """It runs for every file that is read, so it uses no pattern and no disk."""
    folder, _, name = path.replace("\\", "/").lower().rpartition("/")
    if name in _NAMES or f"{folder}/{name}".endswith(_PATHS):
        return True
    named = (
        name.startswith(_STARTS)
        or (name.endswith(_ENDINGS) and (not name.endswith("_key") or name.startswith(("ssh_", "deploy"))))
        or (name.startswith(_JSON_STARTS) and name.endswith(".json"))
        or (folder.endswith("/.ssh") and not name.startswith(_IN_SSH_FOLDER))
    )
    return named and _HARMLESS_WORDS.isdisjoint(words_of(name))


def may_be_secret(path: str) -> bool:
    """Also a wildcard that could stand for such a file. The shell's do not match a leading dot."""
    name = path.rpartition("/")[2]
    is_wild = "*" in name or "?" in name
    return is_secret_file(path) or (is_wild and (name.startswith(".") or "env" in name or "id_" in name))
