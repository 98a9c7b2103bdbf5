// The hooks of Pi's extension interface.
const RUNNING = Symbol.for("swarmhooks.pi")

class User extends Warnings {
  log() {} // Pi has no log, and our own errors.log has these lines.

  warn(message) {
    const line = message.startsWith("swarmhooks") ? message : `swarmhooks: ${message}`
    quietly(() => (this.ctx.hasUI ? this.ctx.ui.notify(line, "warning") : console.error(line)))
  }
}

const textParts = (content) => (Array.isArray(content) ? content.filter(({ type }) => type === "text") : [])
const ours = (content, display = false) => ({ customType: "swarmhooks", content, display })

function hooks(user) {
  let connection, promptSource, lastReply

  async function send(event, ctx) {
    connection ??= new Connection(ctx.cwd, user, "before_agent_start")
    const digest = {
      hasUI: ctx.hasUI,
      sessionId: ctx.sessionManager.getSessionId(),
      model: ctx.model?.id,
      usage: ctx.getContextUsage(),
    }
    const reply = await connection.request(event.type, { cwd: ctx.cwd, event, ctx: digest })
    for (const notice of reply.notices ?? []) user.warn(notice)
    return reply
  }

  const tell = async ({ type }, ctx, more) => void (await send({ type, ...more }, ctx))

  return {
    session_start(event, ctx) {
      const entries = ctx.sessionManager.getBranch()
      const hasHistory = entries.some(({ message }) => message?.role === "user")
      return tell(event, ctx, { reason: event.reason, hasHistory })
    },

    session_tree: tell,
    session_before_compact: tell,
    session_compact: (event, ctx) => tell(event, ctx, { compactionEntry: { summary: event.compactionEntry?.summary } }),

    async input(event, ctx) {
      if (event.streamingBehavior) await tell(event, ctx, { text: event.text, source: event.source })
      else promptSource = event.source
    },

    async before_agent_start({ type, prompt }, ctx) {
      const { context } = await send({ type, prompt, source: promptSource }, ctx)
      if (context) return { message: ours(context) }
    },

    // The system prompt is set once for a whole run, which a compaction may interrupt.
    async context({ type, messages }, ctx) {
      const { context } = await send({ type }, ctx)
      if (context) return { messages: [{ role: "custom", ...ours(context), timestamp: 0 }, ...messages] }
    },

    async tool_call({ type, toolName, toolCallId, input }, ctx) {
      const { deny, ask, args } = await send({ type, toolName, toolCallId, input }, ctx)
      if (deny || (ask && !(await quietly(() => ctx.ui.confirm("swarmhooks", ask)))))
        return { block: true, reason: deny ?? ask }
      if (args) replaceFields(input, args)
    },

    async tool_result({ type, toolName, toolCallId, input, content, isError, structuredContent }, ctx) {
      const result = { type, toolName, toolCallId, input, content: textParts(content), isError }
      const { context, output } = await send(result, ctx)
      const added = context ? [{ type: "text", text: context }] : []
      if (output !== undefined) return { content: [{ type: "text", text: output }, ...added] }
      if (context) return { content: [...content, ...added], structuredContent }
    },

    message_end({ message }) {
      if (message.role !== "assistant") return
      lastReply = textParts(message.content).map(({ text }) => text).join("\n")
    },

    async agent_before_settle({ type, outcome, entries }, ctx) {
      const { sendBack } = await send({ type, outcome, text: lastReply }, ctx)
      if (!sendBack) return
      return { entries: [...entries, { type: "custom_message", ...ours(sendBack, true) }], continue: true }
    },

    async session_shutdown(event, ctx) {
      if (event.reason !== "reload") await tell(event, ctx, { reason: event.reason })
      connection?.close()
    },
  }
}

export default function swarmhooks(pi) {
  const user = new User()
  // The user's copy and the project's are both loaded. The first to see a session serves it.
  const servers = (globalThis[RUNNING] ??= new Map())
  for (const [name, hook] of Object.entries(hooks(user))) {
    pi.on(name, async (event, ctx) => {
      // Pi takes an exception before a tool as a deny.
      try {
        const id = ctx.sessionManager.getSessionId()
        if (!servers.has(id) && name !== "session_shutdown") servers.set(id, user)
        if (servers.get(id) !== user) return undefined
        if (name === "session_shutdown") servers.delete(id)
        user.ctx = ctx
        return await hook(event, ctx)
      } catch (error) {
        user.warnOnce(`swarmhooks skipped ${name}: ${error?.message}`)
      }
    })
  }
}
