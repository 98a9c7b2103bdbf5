// Written by `swarmhooks init`, which overwrites changes. `swarmhooks uninstall` removes it.
// Passes the host's events to one `swarmhooks hook HOST --stream` process and applies the replies.
import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { accessSync, constants, existsSync, readFileSync, statSync } from "node:fs"
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path"
import { createInterface } from "node:readline"

const HOST = null
const OWN_FILE = null
// Set in the user's copy, which must not run whatever a cloned project keeps in .venv.
const USER_INSTALL = null
const TIMEOUT_MS = Number(process.env.SWARMHOOKS_TIMEOUT) * 1000 || 20_000
// For a process that shows it is alive, and may be waiting for the user's linter or hooks.
const BUSY_MS = 3 * TIMEOUT_MS
const IDLE_MS = 600_000
const FAILURES_BEFORE_PAUSE = 3
const PAUSE_MS = 60_000
const DIED = Symbol("died")

function isFile(path, mode = constants.R_OK) {
  try {
    accessSync(path, mode)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

function findProgram(directory) {
  const [bin, name] = process.platform === "win32" ? ["Scripts", "swarmhooks.exe"] : ["bin", "swarmhooks"]
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder))
  for (let folder = directory; !USER_INSTALL && folder !== dirname(folder); folder = dirname(folder)) {
    folders.push(join(folder, ".venv", bin))
    const gitFile = isFile(join(folder, ".git")) ? readFileSync(join(folder, ".git"), "utf8") : ""
    const main = /^gitdir: (.*)\.git\/worktrees\//.exec(gitFile)
    if (main) folders.push(resolve(folder, main[1], ".venv", bin))
    // A .swarm/ does not mark the project's top, as it may be another tool's.
    if ([".git", OWN_FILE].some((name) => existsSync(join(folder, name)))) break
  }
  if (USER_INSTALL) folders.push(USER_INSTALL)
  return folders.map((folder) => join(folder, name)).find((path) => isFile(path, constants.X_OK))
}

/** The Python process. A request never fails: with no answer to be had, its reply is `ifLost`. */
class Connection {
  waiting = new Map()
  failures = 0
  pausedUntil = 0
  ifLost = {}

  constructor(directory, user, promptEvent) {
    Object.assign(this, { directory, user, promptEvent })
  }

  async request(event, payload) {
    const id = randomUUID()
    const line = JSON.stringify({ id, event, payload }) + "\n"
    let reply = await this.send(id, line)
    // Under the same id it cannot take effect twice.
    if (reply === DIED) reply = await this.send(id, line)
    if (!reply || reply === DIED) return this.ifLost
    if (event === this.promptEvent) this.ifLost = reply.ifLost ?? {}
    return reply
  }

  send(id, line) {
    if (Date.now() < this.pausedUntil || !(this.child ??= this.start())) return undefined
    const child = this.child
    clearTimeout(this.idle)
    this.idle = setTimeout(() => this.close(), IDLE_MS + BUSY_MS)
    this.idle.unref?.()
    return new Promise((settle) => {
      const sent = Date.now()
      const timer = setInterval(() => {
        if (Date.now() - this.heard < TIMEOUT_MS / 2 && Date.now() - sent < BUSY_MS - TIMEOUT_MS / 2) return
        this.waiting.get(id)(undefined)
        this.fail(child, "gave no answer in time")
      }, TIMEOUT_MS)
      this.waiting.set(id, (reply) => {
        clearInterval(timer)
        this.waiting.delete(id)
        settle(reply)
      })
      child.stdin.write(line)
    })
  }

  start() {
    const program = findProgram(this.directory)
    if (!program) {
      this.user.warnOnce("swarmhooks is not installed on PATH or in .venv, so its hooks are skipped.")
      return undefined
    }
    const child = spawn(program, ["hook", HOST, "--stream"], { cwd: this.directory, windowsHide: true })
    child.on("error", (error) => this.fail(child, `could not start (${error.message})`))
    child.on("exit", (code, signal) => this.fail(child, `stopped (${signal ?? `exit ${code}`})`))
    child.stdin.on("error", () => {})
    createInterface({ input: child.stdout }).on("line", (line) => this.receive(line))
    createInterface({ input: child.stderr }).on("line", (line) => this.user.log(line))
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) handle.unref?.()
    return child
  }

  receive(line) {
    this.heard = Date.now()
    if (!line) return
    try {
      const { id, reply } = JSON.parse(line)
      this.failures = 0
      this.waiting.get(id)?.(reply)
    } catch {
      this.user.log(`unreadable reply: ${line.slice(0, 200)}`)
    }
  }

  fail(child, problem) {
    if (this.child !== child) return
    this.child = undefined
    child.kill("SIGKILL")
    if (++this.failures >= FAILURES_BEFORE_PAUSE) this.pausedUntil = Date.now() + PAUSE_MS
    this.user.warnOnce(
      `swarmhooks ${problem} and will be restarted. If this goes on, run \`swarmhooks doctor\`.`,
    )
    for (const settle of [...this.waiting.values()]) settle(DIED)
  }

  close() {
    this.child?.stdin.end()
    this.child = undefined
  }
}

/** What the user sees. Nothing waits for it, and it cannot fail. A host adds `log` and `warn`. */
class Warnings {
  warned = new Set()

  warnOnce(message) {
    if (this.warned.has(message)) return
    this.warned.add(message)
    this.warn(message)
  }
}

async function quietly(action) {
  try {
    return await action()
  } catch {
    return undefined
  }
}

const joined = (text, addition) => (addition ? [text, addition].filter(Boolean).join("\n\n") : text)

/** Hosts ignore a new object in place of a call's arguments. */
function replaceFields(target, fields) {
  for (const key of Object.keys(target)) delete target[key]
  Object.assign(target, fields)
}
