"""One class per workflow rule, holding just the inputs and settings that the rule uses."""
