"""The pure core: records, commands, events and controls. No I/O, clock or randomness."""
