"""Recursive deletion of anything but temporary and build folders."""

import os
import re

from swarmhooks.calls.paths import absolute
from swarmhooks.calls.shell.expansion import TEMP_VARIABLES
from swarmhooks.calls.shell.script import UNKNOWN, Command, is_known
from swarmhooks.calls.site import Site

# Only a tool makes these, so they may go wherever they are.
_GENERATED = re.compile(
    r"""node_modules | bower_components | __pycache__ | __pypackages__ | htmlcov | DerivedData | Pods
  | CMakeFiles | cmake-build-.* | \.(pytest|mypy|ruff|parcel|sass|nyc|eslint)[_-]?(cache|output)
  | \.(tox|nox|venv|hypothesis|eggs|gradle|dart_tool|terraform|serverless|ipynb_checkpoints)
  | \.(next|nuxt|turbo|vite|svelte-kit|angular|expo|astro|docusaurus|output)
  | package-lock\.json | yarn\.lock | pnpm-lock\.yaml
  | \.DS_Store | Thumbs\.db | \.coverage(\..*|\*)? | coverage\.(xml|out)
  | .*\.(egg-info|dist-info|py[co]|py\[cod?\]|o|class|tsbuildinfo|tmp|swp)""",
    re.X,
)
# These names mean build output in a project, and may mean anything elsewhere.
_BUILD_OUTPUT = re.compile(
    r"""[._]?(build|dist|out|target|te?mp|coverage|venv)\*? | \.cache
  | te?mp[-_].+ | (build|dist)[-_](.*[0-9*].* | debug | release | dev | prod | tests? | out(put)?
      | cache | te?mp | old | (a|t|ub)san | esm? | cjs | umd | types | ssr | web | electron | newstyle
      | linux | win | mac)
  | obj | _site | test-results | TestResults | playwright-report | storybook-static
  | .*(\.(log|bak|orig|rej)|~)""",
    re.X,
)
_DOTNET_OUTPUT = re.compile(r"(?:^|/)bin/(?:Debug|Release)(?:/|$)")
_SYSTEM_TEMP = ("/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders", "/dev/shm")
_NAMES_SOMETHING = re.compile(f"[^*?./{UNKNOWN}]")


def removes_trees(command: Command, site: Site) -> bool:
    return any(access.mode == "delete" and access.tree for access in command.files)


def removes_work(command: Command, site: Site) -> bool:
    return not all(removed_trees(command, site).values())


def removed_trees(command: Command, site: Site) -> dict[str, bool]:
    """Each with whether its name says that it is disposable."""
    targets = [access.spelled for access in command.files if access.mode == "delete" and access.tree]
    # Beside `obj`, `bin` is .NET's output; alone it is usually scripts.
    outputs = {target.rstrip("/")[:-3] + "bin" for target in targets if target.rstrip("/").endswith("/obj")}
    return {target: target.rstrip("/") in outputs or is_disposable(target, site) for target in targets}


def empties_home(command: Command, site: Site) -> bool:
    """With -r it is one more tree."""
    home = (site.env.get("HOME") or site.env.get("USERPROFILE") or "~").replace("\\", "/").rstrip("/")
    removed = (os.path.split(one.path) for one in command.files if one.mode == "delete" and not one.tree)
    return any(folder == home and "*" in name and not name.strip("*?.[!^]") for folder, name in removed)


def is_generated(path: str) -> bool:
    return any(map(_GENERATED.fullmatch, path.split("/")))


def is_temporary(spelled: str, site: Site) -> bool:
    """Below a temporary folder, and no part of the project or the home folder."""
    path = os.path.realpath(spelled).replace("\\", "/")
    return is_known(spelled) and site.below_root(path) is None and _is_temporary(spelled, path, site)


def is_disposable(spelled: str, site: Site) -> bool:
    if not is_known(spelled):
        return ".." not in spelled.split("/") and _by_name(spelled, spelled, site)
    # rm takes a link away without following it, unless the path goes on through it.
    folder, name = os.path.split(spelled)
    on_disk = os.path.join(os.path.realpath(folder), name) if os.path.isabs(spelled) else spelled
    return _by_name(spelled, absolute(on_disk, "").replace("\\", "/"), site)


def _by_name(spelled: str, path: str, site: Site) -> bool:
    inside = path if path.startswith(UNKNOWN) else site.below_root(path)
    if is_generated(path if inside is None else inside):
        return not any(root.startswith(path) for root in site.roots)
    if inside is not None:
        named = any(_BUILD_OUTPUT.fullmatch(name) for name in inside.split("/"))
        return named or bool(_DOTNET_OUTPUT.search(inside)) or (bool(inside) and _is_marked(path))
    return _is_temporary(spelled, path, site)


def _is_marked(folder: str) -> bool:
    """A virtual environment, a cache or a CMake build says what it is, whatever its name."""
    marks = ("pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt")
    has = [os.path.isfile(f"{folder}/{name}") for name in (*marks, "CMakeLists.txt")]
    return any(has[:-1]) and not has[-1]


def _is_temporary(spelled: str, path: str, site: Site) -> bool:
    """A project or a home may itself lie in the temporary folder. That makes neither them nor
    what is reached by climbing out of them disposable."""
    kept = [folder.replace("\\", "/") for folder in (*site.roots, site.env.get("HOME")) if folder]
    fixed = re.split(r"[*?\[]", path)[0]
    if any(folder.startswith(fixed if fixed != path else f"{path}/") for folder in kept):
        return False
    own = (site.env.get(name, "").replace("\\", "/").rstrip("/") for name in TEMP_VARIABLES)
    for temp in (*filter(None, own), *_SYSTEM_TEMP):
        from_kept = any(f"{spelled}/".startswith(f"{folder}/") and folder.startswith(temp) for folder in kept)
        if path.startswith(f"{temp}/") and _NAMES_SOMETHING.search(path, len(temp)) and not from_kept:
            return True
    return False
