- id: cudaleak
  name: cudaleak
  description: Find GPU resource leaks and broken cleanup in CUDA host code
  entry: cudaleak check
  language: python
  types_or: [c, c++, cuda]
  # One process checks the files in parallel, and reports a shared header once.
  require_serial: true
  minimum_pre_commit_version: 2.9.2
