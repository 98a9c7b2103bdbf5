"""Containers and clusters: volumes, and what takes them along."""

from swarmhooks.calls.destructive.forms import Form, Rules

_ENGINES = "docker podman nerdctl finch"
_VOLUMES = "-v|-[fs]v|-v[fs]|-[fsv][fsv][fsv]|--volume|--volumes|--volumes=true"
_KINDS = "ns namespace namespaces pv pvc persistentvolume persistentvolumes persistentvolumeclaim".split()
# As in `pvc data`, `pvc/data` and `pods,pvc`.
_KEPT = "|".join(
    f"{kind}|{kind}/*|{kind},*|*,{kind}|*,{kind},*" for kind in (*_KINDS, "persistentvolumeclaims")
)

RULES: Rules = {
    "volume-delete": (
        Form(_ENGINES, "volume rm|remove|prune"),
        Form(_ENGINES, "system prune", needs="--volumes|--volumes=true"),
        Form(_ENGINES, "compose down|rm", needs=_VOLUMES),
        Form("docker-compose podman-compose sail", "down|rm", needs=_VOLUMES),
        Form(_ENGINES, "rm", needs=_VOLUMES),
        Form(_ENGINES, "container rm|remove", needs=_VOLUMES),
        Form("podman", "system|machine reset"),
        Form("supabase", "stop", needs="--no-backup"),
        Form("fly flyctl", "volumes|volume|vol destroy|delete|rm"),
        Form("colima", "delete"),
    ),
    "cluster-delete": (
        Form("kubectl oc", f"delete {_KEPT}"),
        Form("kubectl oc", "delete .. ns/*|namespace/*|pv/*|pvc/*|persistentvolume*/*"),
        Form("microk8s k3s minikube", f"kubectl delete {_KEPT}"),
        Form("oc", "delete project|projects|project/*"),
        Form("eksctl", "delete cluster"),
        Form("kops", "delete cluster", needs="--yes|-y"),
        Form("gcloud", ".. clusters delete"),
        Form("az", "aks delete"),
        Form("aws", "eks delete-cluster"),
    ),
}
