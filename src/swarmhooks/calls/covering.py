"""Whether a user's glob covers a path, by any of its names."""

import os
import re

from swarmhooks.calls.site import Site
from swarmhooks.system.folders import home_dir
from swarmhooks.text.globs import matches

_FIXED_PART = re.compile(r"(?:[^*?\[/]*(?:/|$))*")


def plain_glob(glob: str, site: Site) -> str:
    glob = glob.replace("\\", "/").removeprefix("./")
    return home_dir(site.env).as_posix() + glob[1:] if glob.startswith("~/") else glob


def fixed_part(glob: str) -> str:
    return "".join(_FIXED_PART.findall(glob)[:1]).strip("/")


def covers(glob: str, path: str, tree: bool, site: Site) -> bool:
    glob = plain_glob(glob, site)
    fixed = fixed_part(glob)
    relative = site.below_root(path)
    # A leading slash anchors a glob at the project's root, or at the file system's.
    names = [relative] if relative else []
    names += [path.lstrip("/")] if glob.startswith("/") or glob[1:3] == ":/" else []
    names += _through_link(fixed, path, site)
    if any(matches(glob, name) for name in names):
        return True
    fixed = fixed.casefold()
    if not (tree and fixed):
        return False
    # A whole folder is touched: it may be the protected one, or hold it.
    folders = [name.casefold() for name in names if f"{fixed}/".startswith(f"{name.casefold()}/")]
    return any(folder == fixed or os.path.isdir(path) for folder in folders)


def _through_link(protected: str, path: str, site: Site) -> list[str]:
    """Where what a rule protects is itself a link, the path's name by way of that link."""
    link = f"{site.roots[0]}/{protected}"
    if not os.path.islink(link):
        return []
    target = os.path.realpath(link).replace("\\", "/")
    return [protected + path[len(target) :]] if f"{path}/".startswith(f"{target}/") else []
