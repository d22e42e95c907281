"""Controllers as ONNX graphs, for runtimes that have neither Python nor this package.

A graph has no loops or branches, so what the kernels do joint by joint is stated here on whole
arrays, for one arm. Tables and constants are the controller's own, and `hrl export` compares the
two before it writes a file.
"""
