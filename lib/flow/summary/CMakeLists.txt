cudaleak_library(cudaleakSummary
  Normalise.cpp Print.cpp RelatedTests.cpp SettleHandles.cpp SettleScopes.cpp SettleSwitches.cpp
  Summarize.cpp SummaryConditions.cpp SummaryCopy.cpp
  LINK cudaleakExec)
target_precompile_headers(cudaleakSummary REUSE_FROM cudaleakSymbolic)
