cudaleak_library(cudaleakExec
  Application.cpp Branches.cpp Calls.cpp Contract.cpp ControlFlow.cpp
  Escapes.cpp Execute.cpp Execution.cpp Exits.cpp Frames.cpp Holders.cpp
  Interpreter.cpp Lifecycle.cpp Loops.cpp MemoryAccess.cpp ModelledCalls.cpp
  LINK cudaleakSymbolic)
target_precompile_headers(cudaleakExec REUSE_FROM cudaleakSymbolic)
