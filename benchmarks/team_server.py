"""A team of many agents on one PostgreSQL: claims a second, a lesson's delay, and a hook's cost.

    python benchmarks/team_server.py [--agents 200] [--seconds 20]

Each simulated agent is a clone with a connection of its own. It fetches the news each second, as a courier
does, and reports an edit every five. The same reports go into the baseline's SQLite store. Two real clones
and the baseline run real hooks, by turns. It takes about five times `--seconds`. Linux only.
"""

import argparse
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import threading
import time
from itertools import count
from pathlib import Path

from scratch import installed_command, make_project, payload, source, tool_call, workspace

from swarmhooks import Swarm, Unreachable
from swarmhooks.core.project import open_project
from swarmhooks.core.team.address import VARIABLE
from swarmhooks.core.team.postgres import Server
from swarmhooks.core.team.store import Agent

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from postgres_server import Postgres, stop_couriers

TEAM = "bench"
EDIT_SECONDS = 5
LIMIT = 1.2


def edit_of(number, turn):
    files = [f"lib/unit{number}_{turn % 7}.py"]
    return {"files": {"files": files}, "doing": {"role": "coder", "files": files, "count": turn}}


def simulate(number, url, phases, tally):
    server, name, cursor = Server(lambda: url), f"a{number}@host#{number:08x}", 0
    common = {"age": 0, "lease": 1800, "worktree": "/w", "branch": "b", "lasting": False, "key": name}
    agent = json.dumps(["coder", "/w", "b", "bench", "", "", False])
    time.sleep(number % 50 / 10)
    for turn in count():
        began = time.monotonic()
        try:
            if phases["end"].is_set():
                return
            if phases["claims"].is_set():
                claim = {"do": "claim", "id": f"{name} {turn}", "tasks": [f"{name} {turn}"], "holder": name}
                granted = server.apply(TEAM, name, [{**common, **claim, "over": []}])
                tally["claims"].append(bool(granted))
                continue
            if turn % EDIT_SECONDS == 0:
                changes = [{"do": "report", "kind": "", "body": agent, "ended": False}]
                changes += [
                    {"do": "post", "kind": kind, "body": json.dumps(body)}
                    for kind, body in edit_of(number, turn).items()
                ]
                server.apply(TEAM, name, [{**common, **one, "stamp": turn} for one in changes])
            rows = server.news(TEAM, cursor).rows
            cursor = rows[-1][0] if rows else cursor
        except Unreachable:
            tally["faults"].append(number)
        time.sleep(max(0, began + 1 - time.monotonic()))


def crowd(size, url, baseline, phases, results):
    tally, store = {"claims": [], "faults": []}, open_project(baseline).team
    threads = [threading.Thread(target=simulate, args=(n, url, phases, tally)) for n in range(size)]
    for thread in threads:
        thread.start()
    for turn in count():
        began = time.monotonic()
        for number in range(turn % EDIT_SECONDS, size, EDIT_SECONDS):
            store.report(Agent(f"a{number}", "coder", "/w", f"host{number}", "b"), 1800)
            for kind, body in edit_of(number, turn).items():
                store.post(kind, f"a{number}", body)
        if phases["end"].wait(max(0, began + 1 - time.monotonic())):
            break
    for thread in threads:
        thread.join()
    results.put((sum(tally["claims"]), len(tally["faults"])))


def hook_ratios(places, seconds):
    """The installed command's median time, on the server's store over that on SQLite."""
    times, deadline = {}, time.monotonic() + seconds
    for turn in count():
        for name, (root, env) in sorted(places.items(), reverse=turn % 2 == 0):
            path, text = root / "src/module.py", source(turn, 5)
            for tool, call in (
                ("read", tool_call("Read", file_path=str(path))),
                ("edit", tool_call("Write", file_path=str(path), content=text)),
            ):
                for event in ("PreToolUse", "PostToolUse"):
                    if (tool, event) == ("edit", "PostToolUse"):
                        path.write_text(text)
                    argv, sent = ["sh", "-c", installed_command(root)], payload(root, event, **call)
                    began = time.perf_counter()
                    subprocess.run(argv, input=sent, cwd=root, env=env, check=True, capture_output=True)
                    times.setdefault((f"{event} {tool}", name), []).append(time.perf_counter() - began)
        if time.monotonic() > deadline and turn > 2:
            break
    middle = {key: statistics.median(taken[1:]) for key, taken in times.items()}
    ratios = {hook: middle[hook, "server"] / middle[hook, "sqlite"] for hook, _ in middle}
    for hook, ratio in ratios.items():
        print(f"  {hook}: {ratio:.2f} times SQLite's {1000 * middle[hook, 'sqlite']:.0f} ms ({turn} runs)")
    return list(ratios.values())


def processor_ratio(places, seconds):
    """The pipeline's own processor time for a read and an edit, which a busy machine disturbs far less."""
    times, deadline = {name: [] for name in places}, time.monotonic() + seconds
    sessions = {name: Swarm(root).session("timed", role="coder") for name, (root, _) in places.items()}
    for turn in count():
        for name, (root, env) in sorted(places.items(), reverse=turn % 2 == 0):
            os.environ[VARIABLE] = env.get(VARIABLE, "")
            session, path, text = sessions[name], root / "src/module.py", source(turn, 5)
            began = time.thread_time()
            for tool, arguments in (("read", {}), ("write", {"content": text})):
                session.before_tool(tool, {"path": str(path), **arguments})
                if arguments:
                    path.write_text(text)
                session.after_tool(tool, {"path": str(path), **arguments})
            times[name].append(time.thread_time() - began)
        if time.monotonic() > deadline and turn > 2:
            break
    os.environ[VARIABLE] = places["server"][1][VARIABLE]
    ours, baseline = (statistics.median(times[name][1:]) for name in ("server", "sqlite"))
    print(f"  processor time: {ours / baseline:.2f} times SQLite's {1000 * baseline:.1f} ms ({turn} runs)")
    return ours / baseline


def lesson_delays(writer, reader, env, seconds):
    """From the return of `lessons add` to the hook's reply that holds the lesson."""
    deadline, session = time.monotonic() + seconds, Swarm(reader).session("reader", role="coder")
    session.system_transform()
    for number in count():
        name = f"{os.urandom(4).hex()}.py"
        lesson = f"Regenerate {name} with gen{os.urandom(4).hex()} before step{number}."
        subprocess.run(["swarmhooks", "lessons", "add", lesson], cwd=writer, env=env, capture_output=True)
        began = time.monotonic()
        while lesson not in session.after_tool("read", {"path": name}).context:
            if time.monotonic() > began + 30:
                sys.exit("a lesson did not arrive within 30 s")
            time.sleep(0.1)
        yield time.monotonic() - began
        if time.monotonic() > deadline:
            return


def cpu_seconds(server):
    stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in server.children())
    return sum(int(fields[11]) + int(fields[12]) for fields in stats) / os.sysconf("SC_CLK_TCK")


def measure(folder, server, size, seconds):
    url, roots = server.url("postgres"), [make_project(folder / name) for name in ("sqlite", "one", "two")]
    for root in roots[1:]:
        (root / ".swarm/config.toml").write_text(f'[team]\nname = "{TEAM}"\n')
    (roots[0] / ".swarm/config.toml").write_text("[team]\n")
    plain, env = dict(os.environ), os.environ | {VARIABLE: url}
    places = {"sqlite": (roots[0], plain), "server": (roots[1], env)}
    phases, results = {name: multiprocessing.Event() for name in ("claims", "end")}, multiprocessing.Queue()
    others = multiprocessing.Process(target=crowd, args=(size, url, roots[0], phases, results))
    others.start()
    try:
        os.environ[VARIABLE] = url
        time.sleep(min(10, seconds))
        used, began = cpu_seconds(server), time.monotonic()
        print("A hook's cost:")
        ratios = [*hook_ratios(places, seconds), processor_ratio(places, seconds / 2)]
        print(f"The server used {(cpu_seconds(server) - used) / (time.monotonic() - began):.2f} of a core")
        delays = list(lesson_delays(roots[1], roots[2], env, seconds))
        middle = statistics.median(delays)
        print(f"A lesson arrives in {middle:.1f} s, at worst {max(delays):.1f} s ({len(delays)} lessons)")
        print("Connections:", server.sql("postgres", "SELECT count(usename) FROM pg_stat_activity")[0][0])
        phases["claims"].set()
        began = time.monotonic()
        time.sleep(seconds / 2)
    finally:
        phases["end"].set()
    claims, faults = results.get(timeout=60)
    print(f"Claims a second, all at once: {claims / (time.monotonic() - began):.0f}; failed calls: {faults}")
    others.join()
    server.kill()
    print("A hook's cost with the server dead:")
    return max(*ratios, *hook_ratios(places, seconds / 2), processor_ratio(places, seconds / 2))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--agents", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=20, help="for each measurement")
    options = parser.parse_args()
    print(f"{options.agents} agents, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} before the run")
    server = Postgres(max_connections=options.agents + 20)
    try:
        with workspace() as folder:
            try:
                worst = measure(folder, server, options.agents, options.seconds)
            finally:
                stop_couriers(folder)
    finally:
        server.remove()
    print(f"Load {os.getloadavg()[0]:.1f} at the end. The worst ratio is {worst:.2f}; the limit is {LIMIT}")
    sys.exit(worst > LIMIT)


if __name__ == "__main__":
    main()
