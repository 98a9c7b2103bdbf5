"""What the programs that search folders call their options, and what they do by default."""

from typing import NamedTuple


class Searcher(NamedTuple):
    """Options are listed with spaces between."""

    valued: str
    leave_out_file: str
    leave_out_folder: str
    """The options that exclude one, with {} for its name."""
    no_lines: str = "-l -L -c -q --files-with-matches --files-without-match --count --quiet --silent"
    no_pattern: str = "-e -f --regexp --file"
    """With one of these, the first operand is a place too."""
    recurses_with: str | None = None
    """None for a program that always does."""
    hidden_with: str | None = None
    """None for a program that always reads hidden files."""
    follows_with: str = ""
    ignore_files: str = ""
    """From the weakest to the strongest."""
    unignores_with: str = ""
    unignores_git_with: str = ""
    depth: str = ""
    types: str = ""
    not_types: str = ""


GREP = Searcher(
    """-e -f -A -B -C -m -d -D --regexp --file --include --exclude --exclude-dir --exclude-from --context
    --after-context --before-context --max-count --directories""",
    "--exclude={}",
    "--exclude-dir={}",
    recurses_with="-r -R --recursive --dereference-recursive",
    follows_with="-R --dereference-recursive",
)
RG = Searcher(
    """-e -f -A -B -C -m -g -t -T -r -j -d -E -M --regexp --file --glob --iglob --type --type-not --replace
    --context --after-context --before-context --max-count --max-depth --maxdepth --max-columns --color
    --colors --sort --sortr --threads --encoding --engine --max-filesize --type-add --ignore-file --pre""",
    "--glob=!{}",
    "--glob=!{}",
    no_lines="""-l -c -q --files-with-matches --files-without-match --count --count-matches --quiet --files
    --type-list -h --help -V --version""",
    no_pattern="-e -f --regexp --file --files",
    hidden_with="--hidden -. -uu",
    follows_with="-L --follow",
    ignore_files=".gitignore .ignore .rgignore",
    unignores_with="-u --unrestricted --no-ignore",
    unignores_git_with="--no-ignore-vcs",
    depth="-d --max-depth --maxdepth",
    types="-t --type",
    not_types="-T --type-not",
)
AG = Searcher(
    "-A -B -C -m -g -G -p --ignore --ignore-dir --depth --file-search-regex --max-count --path-to-ignore",
    "--ignore={}",
    "--ignore={}",
    no_lines="-l -L -c -g --files-with-matches --files-without-matches --count --version",
    no_pattern="-g",
    hidden_with="--hidden -u --unrestricted",
    follows_with="-f --follow",
    ignore_files=".gitignore .ignore",
    unignores_with="-u --unrestricted -a --all-types -t --all-text",
    unignores_git_with="-U --skip-vcs-ignores",
)
ACK = Searcher(
    "-A -B -C -m -g -t -T --match --type --ignore-dir --ignore-directory --ignore-file --max-count",
    "--ignore-file=is:{}",
    "--ignore-dir={}",
    no_lines="-l -L -c -f -g --files-with-matches --files-without-matches --count --version",
    no_pattern="-f -g --match",
    follows_with="--follow",
    types="-t --type",
    not_types="-T",
)
SEARCHERS = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "ggrep"), GREP),
    "rgrep": GREP._replace(recurses_with=None),
    "rg": RG,
    "ag": AG,
    "ack": ACK,
}

# File types, with the endings that any of these programs gives each. Another type may be any file.
_TYPES = """
    c cc: .c .h .cats .xs; cpp: .cpp .cc .cxx .c .hpp .hh .hxx .h .inl .m .tpp; cs csharp: .cs
    config: .cfg .conf .config .ini; css: .css .scss; csv: .csv; dart: .dart; docker: dockerfile
    elixir: .ex .exs .eex .heex; go: .go; haskell: .hs .lhs; html: .html .htm .ejs .xhtml
    java: .java .jsp .properties; js: .js .jsx .mjs .cjs .vue; json: .json .sarif composer.lock
    kotlin: .kt .kts; lua: .lua; make: makefile .mk .mak; md markdown: .md .markdown .mdx .mkd
    perl: .pl .pm .t .pod; php: .php .phtml; protobuf proto: .proto; py python: .py .pyi; rst: .rst
    ruby: .rb .rake .gemspec gemfile rakefile; rust: .rs; scala: .scala .sbt; sql: .sql .psql
    sh shell: .sh .bash .zsh .ksh .csh .fish .env bashrc zshrc profile zshenv; svelte: .svelte
    swift: .swift; tf: .tf .tfvars .tf.json .tfvars.json; toml: .toml cargo.lock; txt: .txt
    ts typescript: .ts .tsx .mts .cts; vue: .vue; xml: .xml .xsd .xsl .xslt .dtd; yaml: .yaml .yml
"""
TYPE_ENDINGS = {
    name: tuple(endings.split())
    for entry in _TYPES.strip().replace("\n", ";").split(";")
    for names, endings in [entry.split(":")]
    for name in names.split()
}
