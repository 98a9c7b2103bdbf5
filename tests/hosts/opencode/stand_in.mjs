// Stands in for OpenCode: loads the plugin files named, and calls their hooks as each line of stdin says.
import { readFileSync } from "node:fs"
import { createInterface } from "node:readline"

const toasts = []
const client = {
  app: { agents: async () => ({ data: JSON.parse(process.env.AGENTS) }), log: async () => {} },
  tui: { showToast: async ({ body }) => toasts.push(body.message) },
}
const plugins = []
for (const [index, file] of process.argv.slice(2).entries()) {
  const source = `${readFileSync(file, "utf8")}\n// copy ${index}`
  const module = await import(`data:text/javascript;base64,${Buffer.from(source).toString("base64")}`)
  for (const plugin of Object.values(module)) plugins.push(await plugin({ client, directory: process.cwd() }))
}
for await (const line of createInterface({ input: process.stdin })) {
  const { hook, input, output } = JSON.parse(line)
  let thrown = null
  try {
    for (const plugin of plugins) await plugin[hook]?.(input, output)
  } catch (error) {
    thrown = error.message
  }
  console.log(JSON.stringify({ output: output ?? null, thrown, toasts: toasts.splice(0) }))
}
