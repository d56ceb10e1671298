"""One class for each rule, with the inputs and settings that the rule uses."""
