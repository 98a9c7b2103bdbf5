- id: swarmhooks-check
  name: swarmhooks check
  description: Runs the slop rules on the staged changes, a range of commits or whole files.
  entry: swarmhooks check --staged
  language: python
  require_serial: true
  stages: [pre-commit, manual]
