"""The one model wrapper. Models propose: nothing here can loosen a decision."""
