"""The evaluator: it plans a call, splits the work, runs the engines, and collects the answers."""
