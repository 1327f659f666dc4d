"""The compiled kernels: one module for each instruction set, all with one interface."""
