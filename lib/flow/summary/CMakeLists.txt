cudaleak_library(cudaleakSummary
  Summarize.cpp SummaryConditions.cpp SummaryCopy.cpp
  LINK cudaleakExec)
target_precompile_headers(cudaleakSummary REUSE_FROM cudaleakSymbolic)
