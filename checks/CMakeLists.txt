cudaleak_library(cudaleakChecks
  Checks.cpp
  Phrases.cpp
  CopyableOwner.cpp
  DoubleRelease.cpp
  InvertedGuard.cpp
  LateRelease.cpp
  LeakOnError.cpp
  MismatchedRelease.cpp
  MissingContext.cpp
  OwnershipCycle.cpp
  SwallowedException.cpp
  ThrowingCleanup.cpp
  UnguardedContext.cpp
  UnreleasedMember.cpp
  UnreleasedResource.cpp
  UseAfterRelease.cpp
  LINK cudaleakOwnership)
target_precompile_headers(cudaleakChecks PRIVATE
  <llvm/ADT/ArrayRef.h>
  <llvm/ADT/StringRef.h>)
