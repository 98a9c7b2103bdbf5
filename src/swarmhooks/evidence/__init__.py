"""What happened, in the open AgentHook format: the chained log, the runtime contract, and ways out."""
