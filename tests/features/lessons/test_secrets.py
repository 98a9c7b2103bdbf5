import pytest

from swarmhooks.text.secrets import find_secrets, redact

# Joined here, so that no scanner takes this file for a leak.
NOISE = "q7Zk2Lm9Xw4Rt8Bv" * 3
SECRETS = [
    ("use {} for the bucket", "AKIA" + "Q7ZK2LM9XW4RT8BV"),
    ("git clone https://{}@example.com/x", "ghp" + "_" + NOISE[:36]),
    ("export OPENAI_API_KEY={}", "sk-" + "proj-" + NOISE),
    ("the key {} is live", "sk" + "_live_" + NOISE[:24]),
    ("postgres://app:{}@db:5432/app", "s3cr@t"),
    ('curl -H "Authorization: Bearer {}" x', NOISE),
    ("curl -u admin:{} x", "opensesame"),
    ("mysql -u root -p{} app", "opensesame"),
    ("DB_PASSWORD={} make run", "opensesame"),
    ('{{"client_secret": "{}"}}', "opensesame"),
    ('{{\\"password\\": \\"{}\\"}}', "opensesame"),
    ("The staging password is {}.", "Tr0ub4dor"),
    ("测试库的密码是{}，不要外传", "Tr0ub4dor"),
    ("aws_secret_access_key = {}", "wJalr/" + NOISE[:34]),
    ("login --token {} now", NOISE[:20]),
    ("cookie {}", "eyJ" + NOISE[:16] + ".eyJ" + NOISE[:20] + "." + NOISE),
    ("key: {} done", "-----BEGIN RSA " + f"PRIVATE KEY-----\n{NOISE}\n-----END RSA PRIVATE KEY-----"),
]
HARMLESS = [
    "Passwords are hashed with argon2id; the token is base64-encoded.",
    "The password is argon2id hashed, and the API key is SHA-256 digested.",
    "Set API_KEY=$STAGING_KEY or password: <your password> before running.",
    "token = os.environ['TOKEN']; secret = settings.secret",
    "Commit 3f786850e387550fdab836ed7e6dc881de23001b broke task-scheduler-with-a-long-name-2.",
    "Use postgres://user:password@localhost:5432/app as the shape of the URL.",
    "max_tokens=4000, password: required, PWD=/home/app2",
    "Send it as a Bearer token in the Authorization header.",
]


@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_only_the_secret_is_redacted(template, secret):
    redacted = redact(template.format(secret))
    assert redacted == template.format("[REDACTED]")
    assert redact(redacted) == redacted


@pytest.mark.parametrize("text", HARMLESS)
def test_talk_about_secrets_is_left_alone(text):
    assert find_secrets(text) == []
