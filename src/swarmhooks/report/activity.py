"""Folds the evidence log, in one pass and bounded memory, into what each agent did and was told."""

from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from swarmhooks.core.envelope import PUBLISHER, Record
from swarmhooks.report.moments import (
    Moment,
    count,
    from_first_format,
    happening,
    label,
    stopping,
    table,
    telling,
    time_of,
    words,
)
from swarmhooks.report.spending import Spending

MAX_TRACKED_AGENTS = 2000
MAX_MOMENTS = 2000
MAX_STOPS = 200
MAX_WARNED = 200
MAX_TEXT_CHARS = 32 * 1024
MAX_ALL_TEXT_CHARS = 2_000_000


@dataclass
class Agent:
    id: str
    role: str = "agent"
    host: str = ""
    model: str = ""
    parent_id: str = ""
    calls: int = 0
    tokens: int = 0
    brief_tokens: int = 0
    """Of its latest brief."""
    tally: Counter[str] = field(default_factory=Counter)
    """Its moments by kind, whether or not they are kept."""
    awaiting_text: tuple[str, Moment] | None = None


class Activity:
    """Totals cover every record. Of the rest, the newest is kept."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.agents: dict[str, Agent] = {}
        """Least recently active first."""
        self.moments: deque[Moment] = deque(maxlen=MAX_MOMENTS)
        self.stops: deque[Moment] = deque(maxlen=MAX_STOPS)
        self.warned: deque[Moment] = deque(maxlen=MAX_WARNED)
        self.spending = Spending()
        self.tally: Counter[str] = Counter()
        self.alerts = 0
        self.approvals = 0
        self._with_text: deque[Moment] = deque()
        self._text_chars = 0
        for record in records:
            self._add(record)

    def _add(self, record: Record) -> None:
        match record["event_type"]:
            case "HumanDecision" | "ToolUseResumed":
                self._settle(record)
            case "ContextInject":
                self._attach_text(record)
            case "ToolActivity" | "EvidenceSeal":
                pass
            case _:
                self._follow(record, self._agent(record))

    def _agent(self, record: Record) -> Agent:
        session_id, metadata = record["session_id"], record["metadata"]
        agent = self.agents[session_id] = self.agents.pop(session_id, Agent(session_id))
        if len(self.agents) > MAX_TRACKED_AGENTS:
            del self.agents[next(iter(self.agents))]
        if "kind" in metadata:
            agent.role = label(record.get("agent_id")) or agent.role
            agent.model = label(metadata.get("model")) or agent.model
            agent.host, agent.parent_id = label(record["source"]), words(metadata.get("parent_session_id"))
        elif session_id == PUBLISHER:
            agent.role = "evidence log"
        return agent

    def _follow(self, record: Record, agent: Agent) -> None:
        agent.calls += record["event_type"] == "PreToolUse"
        if moment := happening(record):
            self._keep(moment, record, agent)
        if moment := stopping(record):
            self._keep(moment, record, agent)
            self.stops.append(moment)
        if injected := table(record["metadata"].get("injected")):
            self.spending.add(injected)
            if not injected.get("repeated"):
                self._note_telling(record, injected, agent)

    def _note_telling(self, record: Record, injected: Record, agent: Agent) -> None:
        moment = telling(record, injected)
        self._keep(moment, record, agent)
        agent.tokens += count(injected.get("tokens"))
        agent.awaiting_text = record["event_id"], moment
        if moment.kind == "brief":
            agent.brief_tokens = moment.tokens
        if moment.alerts:
            self.alerts += len(moment.alerts)
            self.warned.append(moment)

    def _keep(self, moment: Moment, record: Record, agent: Agent) -> None:
        self.tally[moment.kind] += 1
        agent.tally[moment.kind] += 1
        moment.at, moment.session_id = time_of(record), agent.id
        moment.number, moment.calls = self.tally.total(), agent.calls
        self.moments.append(moment)

    def _attach_text(self, record: Record) -> None:
        agent, metadata = self.agents.get(record["session_id"]), record["metadata"]
        if not (agent and agent.awaiting_text and agent.awaiting_text[0] == metadata.get("parent_event_id")):
            return
        moment, agent.awaiting_text = agent.awaiting_text[1], None
        moment.text = words(metadata.get("text"), MAX_TEXT_CHARS)
        if moment.alerts and not moment.alerts[0].text:
            moment.alerts = from_first_format(moment.alerts, moment.text)
        self._with_text.append(moment)
        self._text_chars += len(moment.text)
        while self._text_chars > MAX_ALL_TEXT_CHARS or len(self._with_text) > MAX_MOMENTS:
            oldest = self._with_text.popleft()
            self._text_chars -= len(oldest.text)
            oldest.text = ""

    def _settle(self, record: Record) -> None:
        """The same call always has the same reference, so an answer reaches only the asks still open."""
        metadata, is_decision = record["metadata"], record["event_type"] == "HumanDecision"
        is_refusal = is_decision and metadata.get("decision") != "allow"
        self.approvals += is_decision and not is_refusal
        reference = label(metadata.get("approval_ref"))
        asks = (moment.stop for moment in self.stops if moment.stop and reference)
        for stop in (stop for stop in asks if stop.approval_ref == reference and not stop.went_ahead):
            if is_refusal:
                stop.refused = True
            elif is_decision:
                stop.approver = label(metadata.get("approver_ref")).removeprefix("user:") or "unknown"
                stop.approved_at = time_of(record)
            else:
                stop.went_ahead = True
