import subprocess

import pytest
from support import git


class Repository:
    """Builds a history quickly: commits are collected, then imported and checked out together."""

    def __init__(self, root):
        self.root = root
        self._stream = []
        self._texts = {}
        self._count = 0

    def change(self, *paths, times=1, author="Developer", texts=None):
        for _ in range(times):
            self._commit(author, [self._edit(path, (texts or {}).get(path)) for path in paths])
        return self

    def background(self, commits):
        """Unrelated work."""
        for number in range(commits):
            self.change(f"other/thing{number % 7}.c", f"other/more/part{number % 5}.h", author="Colleague")
        return self

    def rename(self, old, new, edited=False):
        self._texts[new] = self._texts.pop(old)
        edits = [self._edit(new, None)] if edited else []
        return self._commit("Developer", [b"R %s %s\n" % (_quoted(old), _quoted(new)), *edits])

    def delete(self, path):
        return self._commit("Developer", [b"D %s\n" % _quoted(path)])

    def done(self):
        stream, self._stream = b"".join(self._stream), []
        subprocess.run(["git", "fast-import", "--quiet"], cwd=self.root, input=stream, check=True)
        git(self.root, "reset", "-q", "--hard")
        return self

    def _edit(self, path, text):
        start = "".join(f"# {path!a} {line}\n" for line in range(10))
        self._texts[path] = (text or self._texts.get(path, start)) + f"# {self._count}\n"
        content = self._texts[path].encode()
        return b"M 644 inline %s\ndata %d\n%s\n" % (_quoted(path), len(content), content)

    def _commit(self, author, edits):
        self._count += 1
        when = 1_700_000_000 + self._count * 86_400
        header = f"commit refs/heads/main\ncommitter {author} <a@example.invalid> {when} +0000\ndata 1\n.\n"
        parent = "" if self._stream else "from refs/heads/main^0\n"
        self._stream += [(header + parent).encode(), *edits]
        return self


def _quoted(path):
    return b'"%s"' % b"".join(b"\\%03o" % byte for byte in path.encode(errors="surrogateescape"))


@pytest.fixture
def repo(project):
    return Repository(project)


@pytest.fixture
def coupled(repo):
    """schema.sql changed 16 times, 14 of them with models.py, which it does not mention."""
    repo.background(10).change("db/schema.sql", times=2).change("db/schema.sql", "app/models.py", times=14)
    return repo.background(3).done()


@pytest.fixture
def partners(cli):
    def ask(file, *options, **keywords):
        result = cli("coupling", "--json", *options, "--", file, **keywords)
        assert result.code == 0, result.err
        return {partner["path"]: partner for partner in result.json[file]}

    return ask
