import json

import pytest
from evidence_support import Receiver, log_of
from support import write

from swarmhooks import Swarm


@pytest.fixture
def session(project):
    return Swarm(project).session("run-1", role="coder", model="model-a")


@pytest.fixture
def log(project):
    """The records so far, optionally of some event types only."""
    return lambda *types: [one for one in log_of(project) if not types or one["event_type"] in types]


@pytest.fixture
def configure(home):
    """Writes the user's own config. Removing it afterwards ends any forwarder."""
    path = home / ".config/swarmhooks/config.toml"
    yield lambda *lines: write(path, "\n".join(lines) + "\n")
    path.unlink(missing_ok=True)


@pytest.fixture
def receiver():
    server = Receiver()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def validate(shared):
    """Checks a value against one of the published schemas, formats included."""
    import jsonschema

    def check(value, name="envelope.schema.json"):
        schema = json.loads((shared / "reference/agenthook-schemas" / name).read_text())
        jsonschema.validate(value, schema, format_checker=jsonschema.FormatChecker())

    return check
