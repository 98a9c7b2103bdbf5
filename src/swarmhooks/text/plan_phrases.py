"""How people send an agent to a plan, by language. Phrases are in lower case, with commas between them."""

import re
import unicodedata
from collections.abc import Iterator

from swarmhooks.text import phrases
from swarmhooks.text.phrases import pattern

_NEXT_IN_ENGLISH = """next, first open, first unchecked, first unfinished, first pending, first incomplete,
    remaining, highest priority, highest-priority, top priority"""
_NEXT = """nächste, nächsten, nächster, naechste, verbleibenden, restlichen, suivante, suivant, prochaine,
    prochain, restantes, siguiente, próxima, próximo, seguinte, pendientes, pendentes, prossimo, prossima,
    successivo, successiva, volgende, nästa, neste, næste, seuraava, seuraavaan, następne, następnym,
    następnego, kolejne, kolejnym, kolejnego, další, következő, următoarea, sonraki, sıradaki,
    следующая, следующую, следующей, следующий, следующему, оставшиеся, наступне, наступну, наступного,
    επόμενη, berikutnya, selanjutnya, tiếp theo, التالية, بعدی, הבאה, अगला, अगले, ถัดไป, ต่อไป,
    下一个, 下一個, 下一项, 下一項, 下个, 剩下的, 剩余, 次の, 残りの, 다음, 남은"""
_TASK = """task, tasks, ticket, story, todo, to-do, bead, checkbox,
    aufgabe, aufgaben, punkt, tâche, tâches, tache, tarea, tareas, tarefa, tarefas, compito, attività, taak,
    uppgift, oppgave, opgave, tehtävä, tehtävään, zadanie, zadaniem, zadania, úkol, feladat, feladatot,
    sarcină, görev, göreve, görevi, задача, задачу, задаче, задачей, задачи, пункт, пункту, завдання,
    εργασία, tugas, nhiệm vụ, công việc, المهمة, للمهمة, وظیفه, تسک, המשימה, למשימה, कार्य, टास्क, काम, งาน,
    任务, 任務, タスク, 작업, 태스크, 할 일"""
_VAGUE = "item, items, issue, phase, milestone"
"""Programs have these too, so they count only after a verb of taking."""
_TAKING = """do, take, take on, pick, grab, claim, start, begin, tackle, implement, complete, handle,
    knock out, move on, move, get, find, what's, what is, which is, whatever is, for, up, another, one,
    thing, step, next, something, anything, is, in, off, task, item, ticket, open, ready, need, should,
    first"""
_PLAN = """plan, backlog, roadmap, todo list, to-do list, task list, checklist, aufgabenliste, plans,
    feuille de route, plano, piano, planu, planem, plana, planı, план, плану, плана, плане, планом,
    计划, 計劃, 計画, プラン, 계획"""
_FOLLOWING = """follow, work through, work on, work from, execute, start on, go through, stick to,
    according to, folge, arbeite, suis, selon, según, siga, segui, volg, выполни, следуй, по,
    按照, 按, 执行, 従って, 따라"""
_WHAT_NOW = """what's next, whats next, what is next, what next, what should i work on,
    what should we work on, what should i do next, what should we do next, what do we do next,
    what do i need to do next, current task, another task, what's left, what is left, next one,
    was kommt als nächstes, was steht an, quelle est la suite, qué sigue, o que vem a seguir, cosa c'è dopo,
    co dalej, что дальше, що далі, 接下来做什么, 下一步做什么, 次は何, 다음은 뭐"""
_SMALL_WORDS = "project, dem, den, del, dal, les, avec, selon, met, het"
_BETWEEN = r"(?: (?:open|ready|pending|unchecked|unfinished|unblocked|incomplete|available|plan|user|few|two"
_BETWEEN += r"|three|\d+|offene|offenen|un\w+ed|открытую|невыполненную|bir)){0,2} ?(?:未完成的)?"
_COMMANDS = (
    r"(?<![\w/])[/$](?:speckit[.-]implement|opsx[:-]apply|openspec[:-]apply|gsd[:-](?:execute|progress|resume|next)"
    r"|conductor:implement|(?:superpowers:)?execut\w+-plan|(?:bmad\S*)?dev-story|next-task)"
    r"|\bbd ready\b|\btask-master next\b"
)
"""Planning tools' own ways to say it."""
# "Next task: add a footer" and "the next task is to add one" bring their own.
_BRINGS_ITS_OWN = (
    r"(?: for you| for today)?\s*(?:[:\u2013\u2014]|- |(?:is|will be|ist|est|es|é|è)\b"
    r"|是(?!什|哪|啥)|は(?!何))\s*[^\s?]"
)
_ELSEWHERE = r" (?:in|from|of|on) (?:the |a |an |each |my |our )?(?!the |it\b|this |that )\w"
_NEGATED = r"(?:\b(?:not|never|don't|before|nicht|pas|no|não|не|without|skip)\b|不要|别)[^.,;!?]{0,24}$"
_LATER = r"\b(?:in|(?<!time )(?<!ready )for|during|until)(?: the| a)? $"
_CODE_WORDS = r"(?:button|field|queue|runner|list|id|label|index|pointer|number|function|method|page|view)\b"
_MAX_WORDS = 12

COMMON_FOLDERS = frozenset(
    "doc docs plan plans tasks todo todos roadmap backlog issues specs scripts notes progress".split()
)
EVERYDAY_WORDS = frozenset(
    """a an the and or to of in on for with all it add run write update fix test tests commit push changes
    change code review readme docs documentation lint build check clean up cleanup verify create open pr bug
    bugs unit make sure pass refactor deploy release final""".split()
)


def asks_for_next_task(prompt: str, *, has_own_list: bool, is_fresh: bool) -> bool:
    """With a list of its own, the session's next task is there. `is_fresh`: it has no other work yet."""
    text = unicodedata.normalize("NFKC", prompt).lower().replace("’", "'")
    if re.search(_COMMANDS, text):
        return True
    plan = pattern(_PLAN).search(text)
    if has_own_list and not (plan and plan[0] in ("backlog", "roadmap")):
        return False
    if any(_is_request(text, found) for found in re.finditer(_next_task(), text)):
        return True
    if not is_fresh:
        return False
    if len(text.split()) > _MAX_WORDS or _other_words(text, 3, _WHAT_NOW, _PLAN, _SMALL_WORDS):
        return False
    if plan:
        sends = pattern(phrases.GO_ON, _FOLLOWING, "next, pick, grab, take").search(text)
        return bool(sends) and not re.search(_NEGATED, text[: plan.start()])
    return bool(pattern(_WHAT_NOW).search(text)) or text.strip(" .!?") == "next"


def names_of_plan(text: str, name: str, words: list[str]) -> Iterator[tuple[int, int]]:
    """`add-login` names a plan as it stands. "Add login" does where it is called a plan, change or spec."""
    kind = rf"(?:{pattern(_PLAN).pattern}|\b(?:change|spec|track|execplan)\b)"
    spaced = r"[ _-]".join(map(re.escape, words))
    forms = [rf"{spaced}[`'\"]? (?:implementation )?{kind}", rf"{kind} (?:for )?[`'\"]{spaced}"]
    if len(words) > 1:
        forms += [re.escape(name), "-".join(map(re.escape, words)), rf"{kind} (?:for )?{spaced}"]
    elif name != words[0]:
        forms.append(re.escape(name))
    whole = rf"(?<![a-z0-9_./-])(?:{'|'.join(forms)})(?![a-z0-9_/-]|\.[a-z0-9])"
    spans = (found.span() for found in re.finditer(whole, text))
    # Tools that write prompts state the branch, which is often called as the plan is.
    return (span for span in spans if not re.search(r"branch\W{0,8}$", text[max(0, span[0] - 16) : span[0]]))


def _next_task() -> str:
    before, after, task = (
        pattern(*tables).pattern for tables in ([_NEXT_IN_ENGLISH, _NEXT], [_NEXT], [_TASK, _VAGUE])
    )
    # English never puts "next" second: "do this task next" is about another task.
    return rf"(?:{before}){_BETWEEN}(?:{task})|(?:{task}) ?(?:{after})"


def _is_request(text: str, found: re.Match[str]) -> bool:
    before, after = text[: found.start()], text[found.end() :]
    if re.search(f"{_NEGATED}|{_LATER}", before) or re.match(
        rf"{_BRINGS_ITS_OWN}| {_CODE_WORDS}|[_(]", after
    ):
        return False
    if re.match(_ELSEWHERE, after):
        return bool(pattern(_PLAN, "list, line, order, project, repo").search(after[:40]))
    # Deep in a sentence it is a thing that code deals with: "make the worker fetch the next task".
    lead = re.split(r"[.,;:!?。、\n]|\b(?:and|then)\b", before)[-1]
    return len(_other_words(lead, 4)) <= (0 if pattern(_VAGUE).search(found[0]) else 2)


def _other_words(text: str, shortest: int, *known: str) -> list[str]:
    rest = pattern(phrases.ASSENT, phrases.FILLER, phrases.GO_ON, _FOLLOWING, _TAKING, *known).sub(" ", text)
    return re.findall(rf"[a-z]{{{shortest},}}|[^\W_a-z]{{4,}}", rest)
