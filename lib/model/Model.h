// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What a function does to a resource, as read from YAML tables.

#ifndef CUDALEAK_MODEL_MODEL_H
#define CUDALEAK_MODEL_MODEL_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cudaleak::model {

/// An index into Model::resources().
using ResourceId = unsigned;

struct Resource {
  enum class Kind {
    Owned,   ///< A handle with one release.
    Counted, ///< A handle whose value may be acquired, and released, again.
    Scope,   ///< An activation that has to be undone, such as a pushed context.
    Switch,  ///< A per-thread setting that can be saved and restored.
  };

  std::string Name;
  /// How a message names it: "device memory".
  std::string Noun;
  Kind Lifetime = Kind::Owned;
  /// The function that a fix-it calls to release or undo it.
  std::string Release;
  /// The handle is an address, which `free` and `delete` must not be given.
  bool IsMemory = false;
  /// Resetting the device or destroying the context releases it.
  bool FreedByReset = false;
  /// It belongs to a library that may be unloaded before static destructors.
  bool IsLibraryHandle = false;
  /// Leaving it behind is customary and is not reported.
  bool Optional = false;
  /// While it is active, or once it is set, the thread has a context.
  bool GivesContext = false;
  /// It is the switch that chooses which device a reset is of.
  bool IsDevice = false;
  /// It is registered under the address of ordinary host memory.
  bool IsOnHostMemory = false;
  /// It is acquired and released by work in a stream.
  bool IsStreamOrdered = false;
  /// While it is active, such work is recorded, to be run any number of times.
  bool RecordsWork = false;
  /// The value that stands for no handle.
  int64_t Null = 0;
};

enum class Action {
  Acquire,  ///< Hands out a new handle.
  Release,  ///< Releases a handle of any of the listed resources.
  Activate, ///< Opens a scope. The operand, if any, is its key.
  Undo,     ///< Closes the innermost scope, or the one with that key.
  Save,     ///< Writes the current value of a switch to the operand.
  Switch,   ///< Sets a switch to the operand.
  Reset,    ///< Releases everything that is FreedByReset.
  Take,     ///< Keeps the operand and all that it points to.
  Borrow,   ///< Keeps none of its arguments.
  Measure,  ///< Writes an amount of free or used memory to the operand.
  Wait,     ///< Blocks on an event or a stream.
  View,     ///< Hands out something that lives as long as a handle does.
  Returns,  ///< Gives the operand back as its result.
  Keeps,    ///< The operand, a handle, can give the other arguments back.
};

/// Where a call's handle is.
struct Operand {
  enum class Form {
    None,
    Result,  ///< The return value.
    Value,   ///< The argument itself.
    Address, ///< What the argument points to.
    Array,   ///< The elements that the argument points to.
  };

  /// Stands for `this`, in place of the number of an argument.
  static constexpr unsigned This = 1000;

  Form Where = Form::None;
  unsigned Arg = 0;
  /// For Address: the fields that lead from the pointee to the handle. A
  /// Value has fields only as a factor of a size.
  std::vector<std::string> Fields;
  /// For Array: the argument that gives the number of elements.
  unsigned CountArg = 0;

  bool isArgument() const {
    return Where != Form::None && Where != Form::Result;
  }
};

/// A test of an argument, or of a field that it points to.
struct Condition {
  Operand On;
  /// Whether it tests for any of the bits of Number, and not for equality.
  bool IsMask = false;
  int64_t Number = 0;
  bool IsNegated = false;
};

struct Clause {
  Action Does = Action::Borrow;
  /// One resource, or for Release and Undo all that the call accepts.
  std::vector<ResourceId> Resources;
  Operand On;
  /// The factors of the size in bytes, if it is known. A Release with a size
  /// takes every handle in that range.
  std::vector<Operand> Bytes;
  /// For View, the argument that is that handle.
  unsigned Viewed = 0;
  /// If set, the effect takes place only where this holds.
  std::optional<Condition> When;
};

/// How a function relates to the calling thread's current context.
enum class ContextUse { None, Needed, Made };

struct Function {
  /// The documented name, without `_v2` or `_ptsz`. May be qualified.
  std::string Name;
  /// The file name of the header that declares it, if the table gives one.
  std::string Header;
  /// In the order in which they happen.
  std::vector<Clause> Clauses;
  /// The row's own value, else its library's.
  ContextUse Context = ContextUse::None;
  /// It initialises, selects or queries a device, or describes an error.
  bool IsSetup = false;
  /// It needs a current context when this argument, a context or a stream, is
  /// null.
  std::optional<unsigned> NeedsContextIfNull;
};

/// A part of the toolkit. Those of its functions that have no row borrow
/// their arguments.
struct Library {
  std::string Name;
  /// File names, without folders.
  std::vector<std::string> Headers;
  /// Enumerations (tags and typedefs) in which zero, and only zero, is success.
  std::vector<std::string> StatusTypes;
  ContextUse Context = ContextUse::None;
  /// Whether one of cudaleak's own tables describes it.
  bool IsBuiltIn = false;
};

/// Removes the suffixes that the toolkit's macros add to a function's name.
llvm::StringRef documentedName(llvm::StringRef Symbol);

class Model {
public:
  /// Loads the toolkit's tables and then each of \p Extra, which is a YAML
  /// file or the name of an opt-in table (`libc`, `opengl`).
  static llvm::Expected<Model> load(llvm::ArrayRef<std::string> Extra = {});

  /// Adds the table in \p Text, whose rows replace earlier ones of the same
  /// name. After an error the model holds a part of the table.
  llvm::Error add(llvm::MemoryBufferRef Text);

  llvm::ArrayRef<Resource> resources() const { return Resources; }
  llvm::ArrayRef<Function> functions() const { return Functions; }
  llvm::ArrayRef<Library> libraries() const { return Libraries; }

  /// Finds a function by its name after macro expansion, such as
  /// `cuStreamBeginCapture_v2_ptsz`.
  const Function *function(llvm::StringRef Name) const;
  std::optional<ResourceId> resourceNamed(llvm::StringRef Name) const;
  const Library *libraryOfHeader(llvm::StringRef FileName) const;
  const Library *libraryOfStatus(llvm::StringRef TypeName) const;

  /// Differs between any two models whose tables differ.
  uint64_t fingerprint() const { return Fingerprint; }

private:
  friend class TableReader;

  llvm::Error addBuiltIn(llvm::StringRef Name, llvm::StringRef Text);
  llvm::Error addExtra(llvm::StringRef Name);

  std::vector<Resource> Resources;
  std::vector<Function> Functions;
  std::vector<Library> Libraries;
  llvm::StringMap<unsigned> ResourceIndex, FunctionIndex, HeaderIndex,
      StatusIndex;
  uint64_t Fingerprint = 0;
};

} // namespace cudaleak::model

#endif // CUDALEAK_MODEL_MODEL_H
