"""Python's side of the kernels: blocks of spans, and the batches that ask a kernel about them."""
