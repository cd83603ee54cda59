"""The map task, the reduce task and the trace that they leave. Start reading at `tasks.py`."""
