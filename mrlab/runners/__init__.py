"""Where tasks run. Each runner is a module with one function, `run(trace, splits, output)`."""
