"""What every feature stands on: the pipeline, the project, settings, state, the work and delivery."""
