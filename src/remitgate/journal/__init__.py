"""The hash-chained event log, with its checkpoints, snapshots and stored documents."""
