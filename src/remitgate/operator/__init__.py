"""The Operator: the agent that does the routine, and the seat that another can take."""
