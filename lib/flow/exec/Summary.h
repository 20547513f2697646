// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What a function does, as far as its callers can tell. flow/summary makes it.

#ifndef CUDALEAK_FLOW_EXEC_SUMMARY_H
#define CUDALEAK_FLOW_EXEC_SUMMARY_H

#include "flow/exec/Execution.h"

namespace cudaleak::flow {

/// Terms and conditions speak of the parameters, of memory as it was on entry,
/// and of symbols that each call makes anew. A summary is immutable. Of the
/// execution that it came from, it refers only to the traces.
struct Summary {
  struct Store {
    const Term *Address = nullptr;
    Sort Of = Sort::Signed;
    /// Its alternatives cover only the paths on which the cell changes.
    Value New;
    const Trace *Writer = nullptr;
  };

  /// A handle or an open scope that becomes the caller's. The fields are those
  /// of an Acquisition.
  struct Handover {
    const Family *Of = nullptr;
    const Term *Handle = nullptr;
    Value Key;
    const Trace *Origin = nullptr, *Anchor = nullptr;
    Cond Acquired, Live, Released, GivenUp;
    /// The first cause for GivenUp, and the first release.
    Cause Because;
    const Trace *Release = nullptr;
    llvm::StringRef Name;
    llvm::SmallVector<const Function *, 0> LeftOpenBy;
    llvm::SmallVector<const Term *, 0> Unsaid;
    bool IsLazy = false, IsVague = false, HasHiddenTests = false;
    Reach Named;
    llvm::SmallVector<KeyUse, 0> KeyOf;
  };

  /// The tests that the conditions make, lowest level first.
  std::vector<const Variable *> Tests;
  /// Paths in neither Returns nor Throws end the process.
  Cond Returns;
  Value Result;
  std::vector<Throw> Throws;
  Value Thrown;
  /// Where a release that fails ends the process.
  Cond FatalCleanup;

  std::vector<Effect> Effects;
  /// A term of kind Handle holds an index into this.
  std::vector<Handover> Handovers;
  /// Its own come first, then some of its callees'.
  std::vector<Withheld> NotHandedOver;
  std::vector<Memory::Fill> Fills;
  std::vector<Store> Stores;
  /// The inputs that it calls.
  std::vector<const Term *> Invoked;

  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 512> Arena;
};

/// A function that a call through an interface may reach.
struct Implementation {
  const Function *Body = nullptr;
  /// Another entry of its class or table does something with a handle that it
  /// is given back.
  bool ExpectsReturn = false;
};

/// Where an execution gets to know its callees.
class Callees {
public:
  virtual ~Callees() = default;
  /// The function with the body, in this unit or another, if there is one.
  virtual const Function *definition(const Function &) = 0;
  /// Those that belong to a class or a table which acquires or releases.
  virtual std::vector<Implementation> implementations(const Unit &From,
                                                      const Interface &) = 0;
  /// Null if the definition could not be summarised.
  virtual const Summary *summary(const Function &Definition) = 0;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_SUMMARY_H
