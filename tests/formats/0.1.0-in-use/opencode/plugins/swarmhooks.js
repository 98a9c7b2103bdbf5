// Written by `swarmhooks init`, which overwrites changes. `swarmhooks uninstall` removes it.
// Passes OpenCode's events to one `swarmhooks hook opencode --stream` process and applies the replies.
import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { accessSync, constants, existsSync, readFileSync, statSync } from "node:fs"
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path"
import { createInterface } from "node:readline"

// Set in the user's copy, which must not run whatever a cloned project keeps in .venv.
const USER_INSTALL = null
const TIMEOUT_MS = Number(process.env.SWARMHOOKS_TIMEOUT) * 1000 || 20_000
// For a process that shows it is alive, and may be waiting for the user's linter or hooks.
const BUSY_MS = 3 * TIMEOUT_MS
const IDLE_MS = 600_000
const FAILURES_BEFORE_PAUSE = 3
const PAUSE_MS = 60_000
const MAX_SESSIONS = 1000
const HELPER_AGENTS = ["title", "compaction", "summary"]
// OpenCode's own wording. What the user has configured instead comes with the list of agents.
const HELPER_PROMPTS = ["You are a title generator", "You are a context summarization agent"]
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
    if (existsSync(join(folder, ".swarm")) || existsSync(join(folder, ".git"))) break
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

  constructor(directory, user) {
    Object.assign(this, { directory, user })
  }

  async request(event, payload) {
    const id = randomUUID()
    const line = JSON.stringify({ id, event, payload }) + "\n"
    let reply = await this.send(id, line)
    // Under the same id it cannot take effect twice.
    if (reply === DIED) reply = await this.send(id, line)
    if (!reply || reply === DIED) return this.ifLost
    if (event === "chat.message") this.ifLost = reply.ifLost ?? {}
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
    const child = spawn(program, ["hook", "opencode", "--stream"], { cwd: this.directory, windowsHide: true })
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

/** What the user sees. Nothing waits for it, and it cannot fail. */
class User {
  warned = new Set()

  constructor(client) {
    this.client = client
  }

  log(message) {
    quietly(() => this.client.app.log({ body: { service: "swarmhooks", level: "warn", message } }))
  }

  notice(message) {
    this.log(message)
    quietly(() => this.client.tui.showToast({ body: { title: "swarmhooks", message, variant: "warning" } }))
  }

  warnOnce(message) {
    if (this.warned.has(message)) return
    this.warned.add(message)
    console.error(message)
    this.notice(message)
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
const modelName = (model) => model && `${model.providerID}/${model.modelID ?? model.id}`

function textPart({ id, sessionID }, text, partID) {
  return { id: partID, sessionID, messageID: id, type: "text", text, synthetic: true }
}

function lastToolResult(message) {
  return message.parts.findLast((part) => ["completed", "error"].includes(part.state?.status))
}

/** OpenCode can blank old tool results. Updates that rode on them are said once, so they must stay. */
function keepWhatWasPruned({ state }) {
  if (!(state?.time?.compacted && state.metadata?.swarmhooks)) return
  state.output = joined("[Old tool result content cleared]", state.metadata.swarmhooks)
  state.attachments = []
  state.time = { ...state.time, compacted: undefined }
}

function pin(message, text) {
  const state = lastToolResult(message)?.state
  if (!state) message.parts.push(textPart(message.info, text, `prt_${message.info.id}_swarmhooks`))
  else if (state.time?.compacted) state.metadata = { swarmhooks: joined(state.metadata?.swarmhooks, text) }
  else if (state.status === "completed") state.output = joined(state.output, text)
  else if (state.metadata?.interrupted && typeof state.metadata.output === "string")
    state.metadata.output = joined(state.metadata.output, text)
  else state.error = joined(state.error, text)
}

function isOpencodeSwarm(entry) {
  const spec = String(Array.isArray(entry) ? entry[0] : entry)
  return /(^|\/)opencode-swarm(@[^/]*|\.[jt]s|\/|(\/dist|\/src)?\/index\.[jt]s)?$/.test(spec)
}

function hooks(client, directory, user) {
  const connection = new Connection(directory, user)
  const sessions = new Map()
  let positionElsewhere = false
  let knownAgents

  /** Most hooks are not told the agent, its model or its parent, so we remember them. */
  function session(id) {
    if (!sessions.has(id)) sessions.set(id, { facts: {}, denied: new Set() })
    if (sessions.size > MAX_SESSIONS) sessions.delete(sessions.keys().next().value)
    return sessions.get(id)
  }

  async function agents() {
    const patience = new Promise((settle) => setTimeout(settle, TIMEOUT_MS).unref?.())
    knownAgents ??= Promise.race([quietly(async () => (await client.app.agents()).data), patience])
    return (await knownAgents) ?? []
  }

  async function send(event, sessionID, input, output, more) {
    const state = session(sessionID)
    const payload = {
      cwd: directory,
      session: { ...state.facts, ...more, id: sessionID, positionElsewhere },
      input,
      output,
    }
    // OpenCode does not wait for notifications, and what follows one must not overtake it.
    const answered = Promise.resolve(state.notified).then(() => connection.request(event, payload))
    if (event === "event") state.notified = quietly(() => answered)
    const reply = await answered
    for (const notice of reply.notices ?? []) user.notice(notice)
    return reply
  }

  async function onEvent(event) {
    const { sessionID, info, part } = event.properties ?? {}
    const id = sessionID ?? part?.sessionID ?? info?.id
    if (!id) return
    switch (event.type) {
      case "session.created":
        Object.assign(session(id).facts, { parent: info.parentID, agent: info.agent })
        break
      case "message.part.updated":
        if (part.state?.status !== "error" || session(id).denied.delete(part.callID)) return
        break
      case "session.error":
      case "session.idle":
        // A failed run goes idle as well, and one run ends once.
        if (session(id).phase === "ended") return
        session(id).phase = "ended"
        break
      case "session.compacted":
        session(id).phase = "working"
        return send("event", id, { event }, undefined, { summary: session(id).summary })
      default:
        return
    }
    await send("event", id, { event })
  }

  return {
    config(config) {
      positionElsewhere = (config.plugin ?? []).some(isOpencodeSwarm)
    },

    event: ({ event }) => onEvent(event),

    async "chat.message"(input, output) {
      const { agent, model } = output.message
      session(input.sessionID).phase = "working"
      Object.assign(session(input.sessionID).facts, { agent, model: modelName(model) })
      const parts = output.parts.filter((part) => part.type === "text" && !part.synthetic)
      const { context } = await send("chat.message", input.sessionID, input, {
        message: output.message,
        parts,
      })
      // Parts are stored in the order of their ids.
      const lastID = output.parts.at(-1)?.id ?? `prt_${output.message.id}`
      if (context) output.parts.push(textPart(output.message, context, `${lastID}s`))
    },

    async "experimental.chat.messages.transform"(input, { messages }) {
      const last = messages.at(-1)
      if (!last || session(last.info.sessionID).phase === "compacting") return
      const id = last.info.sessionID
      session(id).phase = "working"
      const outline = messages.map(({ info: { id, role, tokens, summary, error } }, index) => ({
        info: {
          id,
          role,
          summary: summary === true && !error,
          tokens: index < messages.length - 3 ? undefined : tokens,
        },
      }))
      if (last.info.role === "user") outline.at(-1).parts = last.parts.filter(({ type }) => type === "text")
      const canPin = last.info.role === "user" || Boolean(lastToolResult(last))
      const event = "experimental.chat.messages.transform"
      const { pins = {} } = await send(event, id, input, { messages: outline }, { canPin })
      for (const message of messages) {
        if (pins[message.info.id]) pin(message, pins[message.info.id])
        message.parts.forEach(keepWhatWasPruned)
      }
    },

    async "experimental.chat.system.transform"({ sessionID, model }, { system }) {
      if (!sessionID) return
      const prompts = (await agents())
        .filter(({ name }) => HELPER_AGENTS.includes(name))
        .map((agent) => agent.prompt)
      if (session(sessionID).phase === "compacting") session(sessionID).phase = "summarising"
      if ([...HELPER_PROMPTS, ...prompts].some((text) => text && system[0]?.startsWith(text))) return
      Object.assign(session(sessionID).facts, { model: modelName(model), limit: model?.limit?.context })
      const { context } = await send("experimental.chat.system.transform", sessionID, { sessionID }, {})
      // A second entry would become a second system message, which some models refuse.
      if (context) system[0] = joined(system[0], context)
    },

    async "experimental.session.compacting"(input, output) {
      // The messages transform that follows is the summariser's, and nothing in it says so.
      session(input.sessionID).phase = "compacting"
      const { context } = await send("experimental.session.compacting", input.sessionID, input, {})
      if (context && output.prompt) output.prompt = joined(output.prompt, context)
      else if (context) output.context.push(context)
    },

    async "experimental.text.complete"(input, output) {
      const state = session(input.sessionID)
      if (state.phase === "summarising") state.summary = output.text
      else
        output.text =
          (await send("experimental.text.complete", input.sessionID, input, output)).text ?? output.text
    },

    async "tool.execute.before"(input, output) {
      const delegate =
        input.tool === "task" && (await agents()).find(({ name }) => name === output.args?.subagent_type)
      const more = { delegateModel: modelName(delegate?.model) }
      const { deny, args } = await send("tool.execute.before", input.sessionID, input, output, more)
      if (deny) {
        session(input.sessionID).denied.add(input.callID)
        return deny
      }
      if (!args) return
      // OpenCode ignores a new object.
      for (const key of Object.keys(output.args)) delete output.args[key]
      Object.assign(output.args, args)
    },

    async "tool.execute.after"(input, output) {
      // An MCP tool's result is a list of parts. A subagent that failed has none at all.
      const parts = Array.isArray(output?.content) ? output.content : undefined
      const text = parts ? parts.map((part) => part.text ?? "").join("\n") : output?.output
      const result = output && {
        output: text,
        metadata: { exit: output.metadata?.exit },
        isError: output.isError,
      }
      const reply = await send("tool.execute.after", input.sessionID, input, result)
      if (!output) return
      if (parts && reply.output !== undefined)
        parts.splice(0, parts.length, { type: "text", text: reply.output })
      if (parts && reply.context) parts.push({ type: "text", text: reply.context })
      if (!parts) output.output = joined(reply.output ?? output.output, reply.context)
      if (reply.context) output.metadata = { ...output.metadata, swarmhooks: reply.context }
    },

    async dispose() {
      const open = [...sessions].filter(([, { facts }]) => facts.agent && !facts.parent)
      if (connection.child) await Promise.all(open.map(([id]) => send("dispose", id, {})))
      connection.close()
    },
  }
}

/** OpenCode fails the turn on any exception, and takes one before a tool as a deny. */
function contained(name, hook, user) {
  return async (input, output) => {
    let denial
    try {
      denial = await hook(input, output)
    } catch (error) {
      user.warnOnce(`swarmhooks skipped ${name}: ${error?.message}`)
    }
    if (name === "tool.execute.before" && denial) throw new Error(denial)
  }
}

export const Swarmhooks = async ({ client = {}, directory = process.cwd() }) => {
  // The user's copy and the project's are both loaded, with the same client.
  const served = (globalThis[Symbol.for("swarmhooks.clients")] ??= new WeakSet())
  if (served.has(client)) return {}
  served.add(client)
  const user = new User(client)
  const entries = Object.entries(hooks(client, directory, user))
  return Object.fromEntries(entries.map(([name, hook]) => [name, contained(name, hook, user)]))
}
