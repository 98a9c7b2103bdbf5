"""Where credentials come from: variables, files and the commands that print one."""

from __future__ import annotations

import re

from swarmhooks.calls.shell.git import read_git
from swarmhooks.calls.shell.options import Options
from swarmhooks.calls.shell.script import Command

HARMLESS_CHARS = 8
"""So much of a token shows only its kind, as in `ghp_`."""

USUAL_VARIABLES = tuple(
    """GH_TOKEN GITHUB_TOKEN AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AZURE_CLIENT_SECRET
    AZURE_PASSWORD GOOGLE_API_KEY CLOUDSDK_AUTH_ACCESS_TOKEN""".split()
)
_VARIABLE = re.compile(
    r"(?:[A-Z0-9_]*_)?(?:TOKEN|SECRET|PASSWORD|PASSWD|PAT|(?:API|SECRET|ACCESS|PRIVATE|STORAGE)_KEY)"
    r"|PGPASSWORD|SYSTEM_ACCESSTOKEN|GOOGLE_CREDENTIALS|AWS_BEARER_TOKEN_BEDROCK|AZURE_STORAGE_CONNECTION_STRING"
)
_OTHER_TOKEN = re.compile(
    r"(?:.*_)?(?:PAGE|PAGINATION|NEXT|CONTINUATION|EOS|BOS|PAD|UNK|SEP|MASK|STOP)_TOKEN"
    r"|(?:.*_)?(?:MAX|MIN|NUM|N|TOTAL|PER|FIRST|LAST|START|END|CLS|EOT|SPECIAL|CANCELLATION)_TOKEN"
    r"|(?:.*_)?MAX_(?:INPUT|OUTPUT|NEW|CONTEXT|COMPLETION|THINKING)_TOKEN"
)
_FILE = re.compile(
    r"/(?:\.aws/credentials|\.aws/sso/cache/.+|(?:gh|GitHub CLI)/hosts\.yml"
    r"|\.git-credentials|\.config/git/credentials"
    r"|\.azure/(?:accessTokens|msal_token_cache)\.\w+"
    r"|gcloud/(?:application_default_credentials\.json|credentials\.db|access_tokens\.db))$"
)
_SECRET_FIELD = re.compile(r"token(?!_?type)|secret|password|credentials$|key|value|^[^a-z]*$", re.I)
_PRINTERS = {
    "gh": r"auth (token|git-credential get)|config get oauth_token",
    "gcloud": r"""((alpha|beta) )?(auth (application-default )?print-(access|identity|refresh)-token
|secrets versions access|config config-helper|sql generate-login-token)""",
    "az": r"""account get-access-token|keyvault secret show|acr credential (show|renew)
|ad (sp create-for-rbac|(sp|app) credential reset)|storage account (keys (list|renew)|show-connection-string)
|(webapp|functionapp) deployment list-publishing-(credentials|profiles)
|(cosmosdb|cognitiveservices account) keys list|redis list-keys""",
    "aws": r"""configure (get \S*(secret_access_key|session_token)|export-credentials)
|sts (get-(session|federation)-token|assume-role\S*)|ecr(-public)? get-(login(-password)?|authorization-token)
|secretsmanager (batch-)?get-secret-value|eks get-token|codeartifact get-authorization-token
|iam create-access-key|rds generate-db-auth-token|sso get-role-credentials""",
}
_VALUED = {
    "gh": "-h --hostname -u --user -R --repo",
    "gcloud": "--project --account --configuration --format --verbosity --impersonate-service-account",
    "az": "--subscription --query -o --output",
    "aws": "--profile --region --output --query --endpoint-url",
}


def names_a_secret(variable: str) -> bool:
    return bool(_VARIABLE.fullmatch(variable)) and not _OTHER_TOKEN.fullmatch(variable)


def holds_credentials(path: str) -> bool:
    return _FILE.search(path.replace("\\", "/")) is not None


def may_select_secret(query: str) -> bool:
    """Whether a JSON query such as `expiresOn` could leave a credential in the answer."""
    return _SECRET_FIELD.search(query) is not None


def prints_credential(command: Command) -> bool:
    program = command.program
    if program not in _PRINTERS:
        git = read_git(command)
        asks = git is not None and git.subcommand.startswith("credential")
        return program == "get-azaccesstoken" or (asks and command.args[-1] in ("fill", "get"))
    options = Options(command.args, _VALUED[program])
    words = " ".join(options.operands) + " "
    if options.values("--help") or words.endswith(" help ") or (program != "gh" and options.has("-h")):
        return False
    if "none" in options.values("-o", "--output") or not all(
        map(may_select_secret, options.values("--query"))
    ):
        return False
    return bool(
        re.match(f"({_PRINTERS[program]}) ".replace("\n", ""), words)
        or (words.startswith("auth status ") and options.has("-t", "--show-token"))
        or (words.startswith("acr login ") and options.has("-t", "--expose-token"))
        or (words.startswith("ssm get-parameter") and options.has("--with-decryption"))
    )
