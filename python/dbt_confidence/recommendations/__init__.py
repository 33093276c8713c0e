"""Whether a change beats doing nothing, on scenarios that are supplied or simulated."""
