- id: swarmhooks-check
  name: swarmhooks check
  description: Runs the slop rules on the staged changes.
  entry: swarmhooks check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
