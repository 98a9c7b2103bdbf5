"""How people steer an agent, by language. Phrases are in lower case, with commas between them."""

import re
from functools import cache

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Scripts in which no space marks where a word ends."""

GO_ON = """continue, go on, carry on, keep going, keep working, keep at it, resume, proceed, pick up,
    pick it up, pick this up, pick back up, pick it back up, finish, finish up, get back to, back to work,
    do the rest, what's left, what is left,
    weiter, weitermachen, weiterarbeiten, mach weiter, fortfahren, fortsetzen, fahre fort, fahr fort,
    continuer, continuez, continuons, reprends, reprenez, reprenons, poursuis, poursuivez,
    continúa, continua, continuar, continuemos, continuamos, sigue, sigamos, seguimos, retoma, retomemos,
    prossiga, prosseguir, retome, continuiamo, prosegui, riprendi, riprendiamo, vai avanti,
    ga door, ga verder, doorgaan, fortsätt, fortsett, fortsæt, jatka, kontynuuj, pokračuj, devam, devam et,
    продолжай, продолжи, продолжим, продолжить, продолжайте, продолжаем, дальше, продовжуй, продовжимо,
    lanjut, lanjutkan, tiếp tục, συνέχισε, המשך, تابع, استمر, أكمل, ادامه بده, जारी रखो, जारी रखें, ทำต่อ,
    继续, 繼續, 接着, 接著, 続けて, 続き, 続行, 再開, 계속, 이어서"""

WHERE_IT_STOPPED = """left off, leave off, left it off, left it at,
    where we stopped, where you stopped, where were we, where we were,
    where you were, what you were doing, what we were doing, were working on, were we working on,
    unfinished work, wo wir aufgehört, wo du aufgehört, wo waren wir, où on s'est arrêté, où on en était,
    où nous en étions, où tu t'es arrêté, donde lo dejamos, donde nos quedamos, donde quedamos, onde paramos,
    onde parou, dove eravamo, dove ci siamo fermati, waar we gebleven, gdzie skończyliśmy, kaldığımız yerden,
    мы остановились, ты остановился, ми зупинилися,
    上次停下, 上次中断, 前回の続き, 昨日の続き, 하던 작업"""

ASSENT = """ok, okay, k, y, yes, yeah, yep, yup, sure, fine, good, great, nice, cool, perfect, right, alright,
    agreed, approved, lgtm, sounds good, looks good, go, go ahead, go for it, do it, do that, do so, retry,
    that's done, that is done, that works, that worked, try again, next,
    thanks, thank you, tool loaded, hi, hello, hey, good morning, implement the plan,
    ja, genau, gut, danke, passt, los, hallo, oui, d'accord, merci, vas-y, bonjour, sí, si, vale, dale, bien,
    adelante, gracias, hola, sim, obrigado, olá, sì, va bene, grazie, ciao, tak, dobrze, evet, tamam,
    да, ок, хорошо, давай, спасибо, привет, так, نعم, हाँ, 好, 好的, 是, 是的, 可以, 行, 嗯, 谢谢, 你好,
    はい, 了解, ありがとう, 進めて, 네, 응, 좋아, 진행"""

FILLER = """please, pls, just, now, then, and, so, well, let's, lets, let us, can, could, would, you, we, i,
    it, that, this, to, me, with, from, on, of, the, a, my, our, your, work, working, job, task, tasks, rest,
    last, previous, earlier, session, time, yesterday, yesterday's, as before, as planned, again, all,
    until done, till the end, until you are done, what, started, where,
    remaining, todo, todos, to-do, to-dos, list, step, steps, morning, night, conversation,
    bitte, jetzt, mach, machen, wir, lass uns, mit, der, arbeit, da, dort, haben, einfach, gestern,
    s'il te plaît, s'il vous plaît, stp, le, travail, on, là, por favor, con, el, trabajo, com, o, trabalho,
    pode, per favore, pure, il, lavoro, maar, proszę, lütfen, пожалуйста, работу, будь ласка,
    请, 請, 吧, 做, 你, 我们, 的, 工作, 任务, 之前, 上次, 刚才, 昨天, ください, 下さい, お願いします,
    お願い, を, から, して, 作業, やって, 해, 해줘, 줘, 주세요, 하세요, 하자"""

CORRECTING = """no, nope, not, don't, dont, do not, never, wait, stop, actually, but, also, and, plus, oh,
    sorry, instead, rather, only, use, keep, leave, skip, make sure, ensure, remember, note, one more,
    correction, i meant, i mean, i said, you, that, that's, this is, it, it's, they, those, still, wrong,
    undo, revert, try, commit, push, always, avoid, btw, by the way, in addition, additionally, however,
    maintain, ignore, merge, bump, fix all, fix the rest, done,
    nein, nicht, aber, auch, und, außerdem, doch, stattdessen, nur, warte, benutze, verwende, nimm,
    non, mais, aussi, et, plutôt, en fait, attends, utilise, ne, pero, también, además, y, mejor, usa, espera,
    não, mas, também, na verdade, ma, anche, invece, nee, maar, ook, nie, ale, hayır, ama, ayrıca,
    нет, не, но, и, также, ещё, еще, только, лучше, стоп, используй, ні, але, لا, لكن, नहीं, लेकिन,
    不, 别, 另外, 还有, 还要, 但, 而且, 等等, 改成, 改用, 注意, 记得, 对了, いや, いいえ, 違, でも, ただし,
    あと, それ, やっぱり, 아니, 그리고, 하지만, 대신"""
"""At the start of a prompt, these tie it to what came before."""

ANSWERING = """yes, yeah, yep, yup, agreed, i think, i feel, i guess, i like, i see, i did, i ran, i just,
    i agree, i approve, question, definitely, let's do, lets do, let's go with, option,
    i've, i'm getting, i get, i got, looks like, hmm, ja, oui, sí, sim, да, 是的, はい"""
"""At the start of a prompt, these reply to the agent."""

REFERRING = """instead, as well, accordingly, the same, the above, still, again, you just, you forgot,
    you missed, your change, your changes, stattdessen, immer noch, à la place, en su lugar, em vez, вместо,
    тоже, 还是, 仍然, 代わりに, まだ"""
"""These do so anywhere in its first sentence."""

PRONOUNS = frozenset({"it", "them", "they", "those", "these", "also"})
POINTING = (
    r"\b(?:this|that|too)(?:$|[,.:;?!]| (?:to|in|into|for|with|via|and|please|pls)\b)"
    r"|\bthis (?:is|was|has|might|should|would|could|brings)\b|\bthat's\b"
)
"""Stands for something said before, unlike the "this" of "this page"."""

DEMANDING = "must, should, have to, has to, need to support, needs to be, need to be"
"""In a sentence that gives no order, these more often add a condition than begin new work."""

CHANGING_SUBJECT = """new task, new request, new topic, next task, another task, different task, unrelated,
    something else, something different, forget that, forget it, forget about, forget the, never mind,
    nevermind, scrap that, drop that, change of plan, change of plans, moving on, start over, switch gears,
    stop working on, switch to another, different thing,
    implement the following, neue aufgabe, etwas anderes, vergiss das, nouvelle tâche, autre chose, oublie ça,
    nueva tarea, otra cosa, olvida eso, nova tarefa, outra coisa, nuovo compito, новая задача, другая задача,
    забудь, 新任务, 新的任务, 换个, 算了, 別の作業, 別件, 新しいタスク, 次のタスク, 새 작업, 다른 작업"""

ORDERING = """add, build, implement, write, create, rewrite, refactor, migrate, fix, port, upgrade, convert,
    design, investigate, document, translate, set up, review, remove, delete, rename, replace, update,
    optimise, optimize, debug, generate, move, split, baue, schreibe, schreib, erstelle, implementiere, füge,
    behebe, ajoute, écris, crée, implémente, corrige, añade, agrega, escribe, crea, implementa, arregla,
    adicione, escreva, crie, implemente, corrija, aggiungi, scrivi, добавь, напиши, создай, реализуй, исправь,
    перепиши, 添加, 实现, 写, 创建, 修复, 重构, 重写, 帮我"""

CHORES = """run, rerun, show, check, fix, add, write, update, remove, delete, clean, up, generate, create,
    open, review, document, commit, committed, push, respond, address, resolve, make, sure, pass, passes,
    failing, failed, broken, test, tests, unit, lint, linter, type, types, error, errors, warning, warnings,
    failure, failures, build, ci, output, docs, documentation, docstring, docstrings, readme, changelog,
    comment, comments, debug, print, prints, message, pr, pull request, branch, conflict, conflicts, change,
    changes, code, diff, for, in, is, are, some, more, any, but, don't, describe"""
"""A prompt of only these words and filler has no subject of its own: it rounds off the work in hand."""

POLITE = "please, can you, could you, would you, can we, could we, let's, lets, now, next, then, bitte, jetzt"

CONDITIONS = """must, never, don't, do not, not, only, without, keep, always, make sure, ensure, unless,
    except, avoid, important, leave, before, at most, at least, nicht, nie, niemals, nur, muss, müssen, ohne,
    kein, keine, pas, jamais, doit, sans, seulement, nunca, no, debe, sin, solo, não, deve, sem, non, senza,
    niet, не, нельзя, только, без, должен, обязательно, 不要, 不能, 不得, 必须, 只, 别, 保持, ないで, 必ず,
    禁止, のみ, 반드시, 하지 마"""


@cache
def pattern(*tables: str) -> re.Pattern[str]:
    """Any phrase of these tables, as whole words."""
    phrases = {" ".join(phrase.split()) for table in tables for phrase in table.split(",")}
    spaced = {phrase for phrase in phrases if not re.match(f"[{UNSPACED}]", phrase)}

    def either(chosen: set[str]) -> str:
        return "|".join(map(re.escape, sorted(chosen, key=len, reverse=True))) or "(?!)"

    return re.compile(rf"(?<![\w'])(?:{either(spaced)})(?![\w'])|{either(phrases - spaced)}")
