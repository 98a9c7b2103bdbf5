name: no-publish
events: [before_tool_dispatch]
matcher: Bash
handler:
  type: command
  command: sh .swarm/hooks/np.sh
