"""Where tasks run.

`kernel`, `processes` and `spark` each have one function, `run(trace, splits, output)`. The other
modules carry a job to another process (`shipment`), run it there (`remote`), and carry its
segments (`parcels`) and results (`reports`) away again.
"""
