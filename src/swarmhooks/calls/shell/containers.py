"""Commands that run another in a container, a pod or a hosted app."""

from __future__ import annotations

from collections.abc import Sequence

from swarmhooks.calls.shell.options import Options

_ENGINE_VALUED = "-H --host -c --context --config -l --log-level --connection --url -n --namespace"
_COMPOSE_VALUED = "-f --file -p --project-name --profile --env-file --project-directory --progress --ansi"
_RUN_VALUED = """-e --env --env-file -u --user -w --workdir --index --detach-keys --name -v --volume --mount
    --volumes-from -p --publish --network --net --link --entrypoint -l --label --platform --pull --add-host
    -m --memory --cpus --gpus -h --hostname --cap-add --device --restart --tmpfs --shm-size"""
_KUBE_VALUED = "-n --namespace -c --container --context --kubeconfig --cluster --user -f --filename"
_REACHES_OUT = ("-v", "--volume", "--mount", "--volumes-from", "--network", "--net", "--link", "--env-file")


def contained(program: str, args: Sequence[str]) -> list[str]:
    """The command that is run there, if any."""
    if program in ("kubectl", "oc"):
        options = Options(args, _KUBE_VALUED)
        if options.operands[:1] not in (["exec"], ["run"], ["rsh"]):
            return []
        if options.after_dashes:
            return options.after_dashes
        rest = Options(args, _KUBE_VALUED, in_order=True).operands[1:]
        return Options(rest, _KUBE_VALUED, in_order=True).operands[1:]
    if program == "heroku":
        return (
            Options(args[1:], "-a --app -r --remote", in_order=True).operands if args[:1] == ("run",) else []
        )
    composes = program.endswith("-compose")
    verb, rest = _verb(args, _COMPOSE_VALUED if composes else _ENGINE_VALUED)
    if verb in ("compose", "container"):
        composes = verb == "compose"
        verb, rest = _verb(rest, _COMPOSE_VALUED)
    if verb not in ("exec", "run"):
        return []
    options = Options(rest, _RUN_VALUED, in_order=True)
    argv = options.values("--entrypoint") + options.operands[1:]
    # A new container that is given no volume and no server has nothing to lose.
    has_server = any(word.startswith(("-h", "--host")) or "://" in word for word in argv)
    if verb == "run" and not (composes or has_server or options.values(*_REACHES_OUT)):
        return []
    return argv[argv[:1] == ["--"] :]


def _verb(args: Sequence[str], valued: str) -> tuple[str, list[str]]:
    verb, *rest = Options(args, valued, in_order=True).operands or [""]
    return verb, rest
