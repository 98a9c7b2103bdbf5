"""What the project wrote down outside .swarm/: lessons, decision records and planning tools' notes."""
