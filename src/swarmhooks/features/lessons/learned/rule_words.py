"""The wording of standing rules, as patterns that ignore case."""


def _any(words: str) -> str:
    return f"(?:{'|'.join(word.replace('_', ' ') for word in words.split())})"


LASTING = _any(
    """from_now_on(?:wards?)? from_here_on(?:_out)? from_this_point_(?:on|forward) (?:going|moving)_forward
    henceforth in_(?:the_)?future for_(?:the_)?future(?:_reference)? as_a_(?:general_)?rule next_time
    in_(?:all|every|any)_(?:future_)?sessions?"""
)
LABEL = _any(
    r"""(?:new_|standing_|house_|ground_|general_|project_|one_|a_)?rule(?:_for_this_\w+)?(?=:)
    (?:always_)?remember(?:_this|_that)? keep_in_mind(?=_(?:for|from|going)) memori[sz]e_this
    note_for_(?:the_)?(?:future|later)(?:_sessions?)?"""
)
PROJECT_WIDE = r"(?:in|for|on|across) (?:this|our|the whole) (?:repo|repository|project|code ?base|monorepo)"
FILLER = _any(
    r"""ok okay yes one_more_thing and but also so oh btw by_the_way please pls just hey again
    actually important note(?!_for) ps no(?=[,.:!]|_(?:-|no\b|never|always|don|do_not|please|from|use\b))"""
)
FOR_NOW = _any(
    r"""for_now right_now for_the_(?:moment|time_being|rest) this_(?:time|once) deadline today tonight
    tomorrow yet until till temporarily never_?mind just_kidding while_(?:you|i|we)
    (?:this|the_current)_(?:task|pr|session|chat|conversation|branch|change|fix|refactor\w*|step|phase|ticket
    issue|feature|run|review|one|plan|round|sprint|migration|function|component|test|script|page)"""
)
REPORTED = _any(
    """says? said wrote writes reads tells? told states? claims? suggest(?:s|ed) according_to e\\.g
    for_example"""
)
PASTES = _any(
    """here(?:'s|_is|_are) following below pasted? from says? said wrote output logs? readme docs? comments?
    review message e-?mail prompt text translate rewrite proofread summari[sz]e add write this these should
    must requirements? spec behaviou?r"""
)
# The product is the subject, or its users are.
FEATURE = _any(
    r"""(?:the|a|each|every)_(?:user|customer|client|visitor)s? users
    on_(?:startup|boot|load|click|save|login) at_(?:startup|boot|runtime) buttons? dropdown modal
    sidebar dialog pages? dashboard screen (?:each|every)_(?:request|response|row|log)"""
)
# The sentences around such a one go on describing the program.
SPECIFIES = (
    r"(?:^|[.!\n] *)(?:(?:please )?(?:build|write|create|implement|make|add) (?:me )?an? "
    r"|(?:the|it|this)(?: \w+){0,2} (?:should|must|needs to|has to) )"
)
PAST = _any("was were had did when_we yesterday earlier ago last_(?:time|week) (?:we|you|i)_\\w+ed is_back")

NEVER = r"(?:never(?:,? ever)?|(?:do not|don'?t|must not|should not|mustn't|shouldn'?t) ever)"
DONT = rf"(?:{NEVER}|do not|don'?t|(?:must|should|may) not|mustn'?t|shouldn'?t|not to|stop|avoid|no more|no)"
_EDIT_STEMS = _any(
    """touch edit modif[yi] chang alter overwrit rewrit writ(?:e|ing)_(?:to|in|into) updat mess_with
    hand-edit mak(?:e|ing)_(?:any_)?(?:changes|edits)_(?:to|in)"""
)
EDITS = f"{_EDIT_STEMS}(?:e|ing)?"
DELETES = _any("delet remov renam mov") + "(?:e|ing)"
READS = _any("read open print cat") + "(?:ing)?"
RUNS = _any("run running use using call calling execute invoke do")
GIT_VERBS = _any(
    "force[_-]?push(?:es)? push commit(?:t(?=ing))? rebas(?:e|(?=ing)) merg(?:e|(?=ing)) amend stash squash"
)
GIT_VERBS += "(?:ing)?"
# What is asked of an agent's own conduct, and not of the program that it writes.
_OTHER_CONDUCT = _any(
    """ask(?:ing)? tell_me let_me_know show_me check
    verify test lint format write writing add(?:ing)? put keep prefer follow stick name prefix create
    creating make install deploy publish release bump answer reply respond talk speak explain work
    branch sign include mention leave skip(?:ping)? disable import document indent start wait pin mock
    hard-?code build regenerate generate be stay treat assume go"""
)
CONDUCT = f"(?:{EDITS}|{DELETES}|{READS}|{RUNS}|{GIT_VERBS}|{_OTHER_CONDUCT})"
TOOLS = _any(
    r"""npm npx pnpm yarn bun bunx deno node pip3? pipx uv poetry conda python3? pytest ruff black mypy
    tox cargo clippy gofmt git gh docker docker-compose podman kubectl helm terraform gradle mvn maven
    bundle rake rails composer dotnet jest vitest eslint prettier biome tsc sudo rm sed curl wget brew
    apt(?:-get)? psql prisma alembic rg grep mise"""
)
WORKFLOW = _any(
    rf"""{TOOLS} tests? test_suite lint\w* formatter type-?check\w* commit\w* push\w* branch(?:es)? prs?
    pull_requests? changelog migrations? dependenc(?:y|ies) lock_?files? generated type_hints docstrings?
    worktrees? ci venv virtualenv tabs staging production asking permission"""
)
PARTS = _any("names? ids? hash(?:es)? data lists? nodes? configs? objects? fields? counts? status history")
"""After a word of the workflow, these make it the program's own data."""
# Other languages: the words for "from now on" or "remember", and then at once an order.
OTHER_LASTING = _any(
    """a_partir_de_ahora de_ahora_en_adelante recuerda a_partir_de_agora de_agora_em_diante lembre-se
    ab_(?:jetzt|sofort) von_nun_an merk_dir désormais dorénavant à_partir_de_maintenant d'ora_in_poi
    с_этого_момента впредь запомни 从现在开始 从现在起 以后 今后 记住 今後は これからは 앞으로는?"""
)
OTHER_ORDER = _any(
    r"""nunca siempre sempre no_\w+es não usa use nie(?:mals)? immer bitte benutze verwende ne n'
    utilise toujours non никогда всегда не используй 不要 都 永远 一律 请 必ず 絶対 항상 절대"""
)
