// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The events that a function is lowered to.
///
/// A function is one list of instructions. Jumps go forward, except those that
/// close a loop. Destructors and unwinding are spelled out, every variable
/// lives in memory, and objects are passed and returned by address.

#ifndef CUDALEAK_IR_IR_H
#define CUDALEAK_IR_IR_H

#include "ir/Unit.h"
#include "model/Model.h"
#include "support/Location.h"
#include <cstdint>

namespace cudaleak::ir {

/// The index of the instruction that computes a value.
using Reg = uint32_t;
/// Every function starts with these two. The second is new at each use.
inline constexpr Reg Zero = 0, Anything = 1;
/// Label 0 stands for leaving the function.
using Label = uint32_t;
/// An index into Unit::Sites. Site 0 is nowhere.
using SiteId = uint32_t;

/// The exit code by which Automake, Meson and CTest users mean a skipped test.
inline constexpr int64_t SkipCode = 77;

/// What little the analysis needs to know of a scalar's type.
enum class Sort : uint8_t { Signed, Unsigned, Bool, Pointer, Status };

enum class Opcode : uint8_t {
  // Values that do not depend on the path.
  Const,    ///< Imm
  Param,    ///< Number Imm. The result's address and `this` come first.
  Local,    ///< The address of Function::Slots[Imm].
  Global,   ///< The address of Unit::Globals[Imm].
  Function, ///< The address of Unit::Functions[Imm].

  Unknown,   ///< A new symbol.
  Unwinding, ///< The number of exceptions in flight.
  Field,     ///< The address of Unit::Fields[Imm] in the object at A.
  Index,     ///< The address A + B.
  Arith,     ///< A Mode B. For Operator::Query, Imm names the function.
  Compare,   ///< A Mode B.
  Load,      ///< *A
  Store,     ///< *A = B
  Fill,      ///< Sets all of the object at A as FillMode says.
  New,       ///< The address of a heap object, as HeapMode says.

  /// Calls A with the arguments. A throw goes to Target. Mode holds CallFlags.
  /// If Imm is 1 the call is indirect, and B is `this` should the callee have
  /// one. Any other Imm but 0 makes a callee with no body an Operator::Query.
  Call,

  // What modelled calls do. Imm indexes Unit::Families. The instruction takes
  // effect where the status in B is zero.
  Status,   ///< The status of a toolkit call, whose role is a CallRole.
  Acquire,  ///< A new handle, or the null one. Mode is a ScopeMode.
  Release,  ///< Releases A, as ReleaseMode says.
  Free,     ///< Gives A to the host's allocator, as ReleaseMode says.
  Activate, ///< Opens a scope with the key A, as ScopeMode says.
  Undo,     ///< Closes the scope with the key A.
  Save,     ///< The current value of a switch.
  Switch,   ///< Sets a switch to A. Its value is the call's status.
  Reset,    ///< Destroys the context A, or with no A resets the device.
  Measure,  ///< An amount of free or used memory.
  Use,      ///< Needs A, and Mode levels of locals behind it, to be alive.
  Escape,   ///< Loses track of what A is or points to, as EscapeMode says.
  Mark,     ///< An event of kind MarkKind.

  Allocate, ///< The library allocates, which throws to Target if calls may.
  Throw,    ///< Throws Unit::Thrown[Imm], where 0 rethrows, to Target.
  Unwind,   ///< Adds Imm to the number of exceptions in flight.
  Catches,  ///< Whether the exception in flight is of the type with hash Imm.
  Label,    ///< Target is here. If Imm is set, Function::Loops[Imm - 1] starts.
  Goto,     ///< Jumps to Target. Label 0 unwinds into the caller.
  Branch,   ///< Jumps to Target if A is not zero, else to Else.
  Return,   ///< Returns A.
  Exit,     ///< Ends the process with code A. Mode is set for a normal end.
};

enum class Operator : uint8_t {
  Add,
  Sub,
  Mul,
  Div,
  Rem,
  And,
  Or,
  Xor,
  Shl,
  Shr,
  Query, ///< A function that gives equal results for equal arguments.
  Equal,
  NotEqual,
  Less,
  LessEqual,
};

enum class FillMode : uint8_t {
  Zero,
  Forget,    ///< The old content is gone.
  Clobber,   ///< The content may have changed, but no handle was dropped.
  Copy,      ///< It is a copy of the object at B, which is too large to list.
  Irregular, ///< Elements that were not seen to be written may have been.
};

enum class HeapMode : uint8_t {
  New,      ///< From `new`.
  Nullable, ///< From `malloc`.
  Shared,   ///< Destroyed by its last `shared_ptr`.
  Foreign,  ///< A callee also put it where it is not followed.
  Storage,  ///< Held by a container or a `std::function`.
};

enum class ReleaseMode : uint8_t {
  Now,
  Eventually, ///< At a time that is not known, so the handle is safe.
  Check,      ///< Not at all: only check that the function would fit.
};

enum class ScopeMode : uint8_t {
  Plain,
  Optional, ///< Nobody is blamed for leaving it open.
  /// It fills a handle of the caller's, which closing it gives back.
  IntoHandle,
};

enum class EscapeMode : uint8_t {
  Keep,     ///< Someone else may keep it.
  Contents, ///< Likewise, for what A points to but not for A.
  Lend,     ///< Likewise, unless this function goes on to release it.
  Share,    ///< A `shared_ptr` takes the object.
  Replace,  ///< It may or may not be overwritten. Nobody takes it.
};

enum class CallRole : uint8_t {
  Work,
  Setup,      ///< Selects or queries a device, or acquires.
  Cleanup,    ///< Releases or undoes, and so is taken to succeed.
  LastError,  ///< Gives the status of the call before it.
  TestFailed, ///< Whether the running test has failed, fatally if Imm is set.
};

enum CallFlags : uint8_t {
  CallImplicit = 1,    ///< A destructor or deleter that the user did not call.
  CallMayThrow = 2,    ///< A callback, which throws if its body is unknown.
  CallSubstantial = 4, ///< Is given more than text, so it does more than log.
  CallNeverReturns = 8,
  CallEventually = 16, ///< Apply only its releases, as ReleaseMode::Eventually.
  CallCheck = 32,      ///< Likewise, as ReleaseMode::Check.
  CallVirtual = 64,    ///< May reach a body other than the one named.
  CallCannotThrow = 128,
};

enum StoreFlags : uint8_t {
  StoreStep = 1,     ///< Computed by arithmetic, as a loop's counter is.
  StoreAssigned = 2, ///< An assignment by the user.
  StoreRecorded = 4, ///< Likewise, to other than the function's result.
};

enum class MarkKind : uint8_t {
  Return,    ///< A `return`, or the closing brace if Imm is set.
  Jump,      ///< A `goto`, `break` or `continue`.
  Try,       ///< The start of the `try` with number Imm.
  Handler,   ///< The start of one of its handlers.
  Success,   ///< An object that says that all is well is returned.
  Failure,   ///< An empty object is returned.
  Acts,      ///< Something is recorded in a library object.
  Skip,      ///< The test is skipped.
  TestFails, ///< The test is marked as failed, fatally if Imm is set.
  Launch,    ///< A kernel is launched.
  Wait,
  NeedsContext, ///< Where A is zero.
  MakesContext,
  Thread, ///< The function A is the entry of a new thread.
};

struct Instr {
  Opcode Op = Opcode::Const;
  Sort Type = Sort::Signed;
  uint8_t Mode = 0;
  uint8_t NumArgs = 0;
  SiteId Site = 0;
  Reg A = 0, B = 0;
  int64_t Imm = 0;
  Label Target = 0;
  /// For Call, instead, the index of its first argument in Function::Args.
  Label Else = 0;
};

/// How a function without a body is taken to treat an argument.
enum class Passing : uint32_t {
  Borrowed,
  Lent,
  Kept,
  Written, ///< Lent, and what it points to may be overwritten.
};

struct Argument {
  Reg Value = 0;
  Passing How = Passing::Borrowed;
};

struct Loop {
  /// One past the last instruction.
  uint32_t End = 0;
  /// Where the loop's test leads. Both are 0 if there is no test at the top.
  Label Body = 0, Exit = 0;
};

/// Enough of a type to tell whether a fix may pass a value of it to a function.
struct HandleType {
  /// Hashes of the type, and of `void *` if it converts to that.
  uint64_t Exact = 0, Converted = 0;

  bool converts(uint64_t To) const {
    return To != 0 && (To == Exact || To == Converted);
  }
};

struct Slot {
  /// Empty for a temporary.
  std::string Name;
  /// The line on which its scope ends, if a fix may name it.
  uint32_t LastLine = 0;
  HandleType Type;
};

/// A place in the source. Texts are indices into Unit::Strings.
struct Site {
  uint32_t File = 0, Line = 0, Column = 0, LastLine = 0;
  uint32_t Macro = 0, Callee = 0;
  /// An index into Unit::Edits, or 0. At a condition it flips the condition,
  /// and at a call it covers the callee's name. At a `return` its text has a
  /// `%` where a statement can go.
  uint32_t Edit = 0;
  /// Where the macros that it comes from spell it, as far as their files hold
  /// a `NOLINT`: a site, which leads to the next.
  SiteId InMacro = 0;
};

/// An edit that a fix may make.
struct Patch {
  /// It is in the file of its site, and does not repeat the name.
  Edit Change;
  /// For a call, the type of its argument, and that of its result if it is
  /// used.
  HandleType Argument;
  uint64_t Result = 0;
};

struct Unit;

struct Function {
  enum Flag : uint32_t {
    HasBody = 1 << 0,
    HasErrors = 1 << 1,
    HasThis = 1 << 2,
    HasResultSlot = 1 << 3,
    /// Other units may call it.
    External = 1 << 4,
    /// Its findings are reported: it is the project's and the user wrote it.
    Reported = 1 << 5,
    /// It stands for a toolkit function whose address is taken.
    Stub = 1 << 6,
    NoExcept = 1 << 7,
    Main = 1 << 8,
    Constructor = 1 << 9,
    Destructor = 1 << 10,
    Deleter = 1 << 11,
    Assignment = 1 << 12,
    TestBody = 1 << 13,
    /// Runs before tests, or before `main`.
    SetUp = 1 << 14,
    TearDown = 1 << 15,
    Public = 1 << 16,
    ReturnsEnum = 1 << 17,
    ReturnsValue = 1 << 18,
    /// Its body runs at a time that a call does not show.
    Coroutine = 1 << 19,
    /// A call to the toolkit lies in an expression that nests too deeply.
    NestsTooDeeply = 1 << 20,
    CallsHIP = 1 << 21,
  };

  std::string Name;
  /// What other units know it by. Empty if they cannot.
  std::string Symbol;
  uint32_t Flags = 0;
  Sort Result = Sort::Signed;
  /// Its class, else the struct that its first parameter points to, else 0.
  uint32_t Record = 0;
  SiteId Site = 0;
  uint32_t NumLabels = 1;
  /// Tells overloads apart, and is equal for all instantiations. 0 unless the
  /// function is reported.
  uint64_t Signature = 0;
  std::vector<std::string> Params;
  std::vector<Instr> Code;
  std::vector<Argument> Args;
  std::vector<Slot> Slots;
  std::vector<Loop> Loops;

  const Unit *Parent = nullptr;

  bool is(uint32_t AnyOf) const { return (Flags & AnyOf) != 0; }
  llvm::ArrayRef<Argument> args(const Instr &Call) const {
    return llvm::ArrayRef(Args).slice(Call.Else, Call.NumArgs);
  }
};

struct Field {
  enum class Kind : uint32_t {
    User,
    Library, ///< Of a toolkit struct, a closure or a standard type.
    Owning,  ///< Likewise, and it keeps the object that it points to alive.
  };

  /// Equal in all units, and for all instantiations of a template.
  uint64_t Id = 0;
  std::string Name;
  Kind Of = Kind::User;
  uint32_t Record = 0;
  bool IsPublic = true;
  /// It is a scalar that starts as null whichever constructor runs.
  bool StartsNull = false;
  HandleType Type;

  const Unit *Parent = nullptr;
};

struct Global {
  uint64_t Id = 0;
  std::string Name;
  SiteId Site = 0;
  bool IsThreadLocal = false, IsInFunction = false;
  /// Functions that take no argument, or 0.
  uint32_t Initializer = 0, Destructor = 0;
};

/// A class or struct. Members are indices into Unit::Functions, or 0.
struct Record {
  uint64_t Id = 0;
  std::string Name;
  SiteId Site = 0;
  /// The user's own, and a function that destroys a whole object.
  uint32_t Destructor = 0, Destroy = 0;
  /// Those that the user wrote.
  uint32_t CopyConstructor = 0, CopyAssignment = 0, MoveConstructor = 0,
           MoveAssignment = 0;
  /// The other constructors and methods.
  std::vector<uint32_t> Methods;
  /// The identities of its bases, direct or not.
  std::vector<uint64_t> Bases;
  /// Anyone may copy it member by member.
  bool CopiesMembers = false;
  /// A defaulted move, which for raw handles is a copy.
  SiteId DefaultedMove = 0;
  /// An object of it is meant to last as long as the process.
  bool IsImmortal = false;
  bool IsExternal = false;
  /// Sites with edits. The first forbids copies. The second has a `%` where a
  /// statement can go at the start of the destructor.
  SiteId ForbidCopies = 0, DestructorEntry = 0;
  /// A hash of the text of the header that defines it. In C, two headers may
  /// each define a struct of one name.
  uint64_t Header = 0;
};

/// A resource together with the others that the same call takes.
struct Family {
  model::Resource Resource;
  uint64_t Id = 0;
  std::vector<uint64_t> Accepts;
  /// Hashes of the types that Resource.Release takes and returns. 0 unless it
  /// is declared, and takes the handle and nothing else.
  uint64_t ReleaseParam = 0, ReleaseResult = 0;

  /// Whether a fix may call Resource.Release with a value of this type.
  bool canRelease(HandleType Type) const { return Type.converts(ReleaseParam); }
  /// Whether a fix may make a call with this patch one of Resource.Release.
  bool canReplace(const Patch &Call) const {
    return canRelease(Call.Argument) &&
           (Call.Result == 0 || Call.Result == ReleaseResult);
  }
};

/// The hashes of an exception's type and of its bases.
struct ThrownType {
  std::vector<uint64_t> Hashes;
};

/// Entry 0 of each table stands for none.
struct Unit {
  /// The real path of the source file.
  std::string File;
  std::vector<std::string> Strings;
  std::vector<Site> Sites;
  std::vector<Patch> Edits;
  std::vector<Function> Functions;
  std::vector<Field> Fields;
  std::vector<Global> Globals;
  std::vector<Record> Records;
  std::vector<Family> Families;
  std::vector<ThrownType> Thrown;

  /// Points functions and fields at the unit, which must not move afterwards.
  void adoptChildren();
};

inline const Record &recordOf(const Field &F) {
  return F.Parent->Records[F.Record];
}

inline const Record &recordOf(const Function &F) {
  return F.Parent->Records[F.Record];
}

/// The symbol of all units that read or write \p F.
std::string sharedSymbol(const Field &F);
/// The symbol of all units that may hold a free function for \p R.
std::string sharedSymbol(const Record &R);

/// A site in any unit.
struct Place {
  const Unit *In = nullptr;
  SiteId Id = 0;

  explicit operator bool() const { return Id != 0; }
  bool operator==(const Place &) const = default;

  const Site &site() const { return In->Sites[Id]; }
  const std::string &file() const { return In->Strings[site().File]; }
  llvm::StringRef callee() const { return In->Strings[site().Callee]; }
  llvm::StringRef macro() const { return In->Strings[site().Macro]; }
  const Patch &patch() const { return In->Edits[site().Edit]; }
  std::optional<Edit> edit() const {
    if (Id == 0 || site().Edit == 0)
      return std::nullopt;
    Edit Result = patch().Change;
    Result.Where.File = file();
    return Result;
  }
  Location location() const {
    return {In->Strings[site().File], site().Line, site().Column};
  }
};

/// The calls that lead to an event, outermost first.
struct Trace {
  Place At;
  /// The user did not write this call, so what follows is reported in place.
  bool IsImplicit = false;
  const Trace *Inner = nullptr;

  const Trace &innermost() const {
    const Trace *T = this;
    while (T->Inner)
      T = T->Inner;
    return *T;
  }
  const Trace &firstExplicit() const {
    const Trace *T = this;
    while (T->IsImplicit && T->Inner)
      T = T->Inner;
    return *T;
  }
};

} // namespace cudaleak::ir

#endif // CUDALEAK_IR_IR_H
