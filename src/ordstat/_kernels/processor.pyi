"""Which instruction sets this processor and its operating system can run."""

can_run_avx2: bool
can_run_avx512: bool
