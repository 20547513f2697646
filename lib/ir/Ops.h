// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The operations that a function is lowered to, each as a typed view of an
/// instruction. To add one, list it in Opcodes.def too.

#ifndef CUDALEAK_IR_OPS_H
#define CUDALEAK_IR_OPS_H

#include "ir/Instr.h"
#include "ir/Reason.h"

namespace cudaleak::ir {

/// The exit code by which Automake, Meson and CTest users mean a skipped test.
inline constexpr int64_t SkipCode = 77;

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
};

/// As in C, or `query`.
inline llvm::StringRef spellingOf(Operator Op) {
  constexpr llvm::StringLiteral All[] = {"+", "-", "*",  "/",  "%",    "&",
                                         "|", "^", "<<", ">>", "query"};
  return All[static_cast<size_t>(Op)];
}

enum class Relation : uint8_t { Equal, NotEqual, Less, LessEqual };

inline bool isEquality(Relation R) {
  return R == Relation::Equal || R == Relation::NotEqual;
}

enum class FillMode : uint8_t {
  Zero,
  Forget,    ///< The old content is gone.
  Havoc,     ///< The content may have changed, but no handle was dropped.
  Copy,      ///< It is a copy of another object. Only op::Copy makes this.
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
  DryRun,     ///< Not at all: only see whether the function would fit.
};

enum class AcquireMode : uint8_t {
  Plain,
  Optional, ///< Nobody is blamed for leaving it behind.
  /// A scope fills a handle of the caller's, which closing it gives back.
  /// Ex) cudaStreamBeginCaptureToGraph(Stream, Graph, ...);
  IntoHandle,
  /// An allocator makes it, by calls that are not known.
  Vague,
};

enum class EscapeMode : uint8_t {
  Keep,     ///< Someone else may keep it.
  Contents, ///< Likewise, for what it points to but not for itself.
  Lend,     ///< Likewise, unless this function goes on to release it.
  Replace,  ///< It may or may not be overwritten. Nobody takes it.
};

enum class CallRole : uint8_t {
  Work,
  Setup,     ///< Selects or queries a device, or acquires.
  Cleanup,   ///< Releases or undoes, and so is taken to succeed.
  LastError, ///< Gives the status of the call before it.
};

enum CallFlags : uint8_t {
  CallImplicit = 1, ///< A destructor or deleter that the user did not call.
  CallMayThrow = 2, ///< A callback, which throws if its body is unknown.
  /// It is given more than text, so it may do more than log.
  CallChangesState = 4,
  CallNeverReturns = 8,
  CallEventually = 16, ///< Apply only its releases, as ReleaseMode::Eventually.
  CallDryRun = 32,     ///< Likewise, as ReleaseMode::DryRun.
  CallVirtual = 64,    ///< May reach a body other than the one named.
  CallCannotThrow = 128,
};

enum StoreFlags : uint8_t {
  StoreStep = 1,         ///< Computed by arithmetic, as a loop's counter is.
  StoreAssigned = 2,     ///< An assignment by the user.
  StoreChangesState = 4, ///< Likewise, to other than the function's result.
  StoreKey = 8,          ///< The value becomes a key of a map.
};

/// Something that happens, and has no operand.
enum class Event : uint8_t {
  Return,       ///< A `return` statement.
  End,          ///< The closing brace of the function.
  Jump,         ///< A `goto`, `break` or `continue`.
  Success,      ///< An object that says that all is well is returned.
  Failure,      ///< An empty object is returned.
  ChangesState, ///< Something is recorded in a library object.
  Skip,         ///< The test is skipped.
  TestFails,    ///< The test is marked as failed, and goes on.
  TestAborts,   ///< Likewise, and it does not.
  Launch,       ///< A kernel is launched.
  Wait,         ///< The host waits for a stream or an event.
  MakesContext, ///< The thread has a current context from here on.
};

namespace op {

inline constexpr auto InType = &Packed::Type;
inline constexpr auto InMode = &Packed::Mode, InSmall = &Packed::Small;
inline constexpr auto InSite = &Packed::Site, InA = &Packed::A,
                      InB = &Packed::B, InX = &Packed::X, InY = &Packed::Y;
inline constexpr auto InLarge = &Packed::Large;

// Values that are the same on every path, and need not be executed.

struct Const {
  int64_t Number = 0;
  using Layout = Packs<Opcode::Const, InLarge>;
};

/// The result's address and `this` come first.
struct Param {
  uint32_t Number = 0;
  Sort Type = Sort::Signed;
  using Layout = Packs<Opcode::Param, InX, InType>;
};

/// The address of one of Function::Locals.
struct Local {
  uint32_t Index = 0;
  using Layout = Packs<Opcode::Local, InX>;
};

/// The address of one of Unit::Globals.
struct Global {
  uint32_t Index = 0;
  using Layout = Packs<Opcode::Global, InX>;
};

/// The address of one of Unit::Functions.
struct Function {
  uint32_t Index = 0;
  using Layout = Packs<Opcode::Function, InX>;
};

// Computation and memory.

/// A value of which nothing is known.
struct Unknown {
  Sort Type = Sort::Signed;
  using Layout = Packs<Opcode::Unknown, InType>;
};

/// The number of exceptions in flight.
struct Unwinding {
  using Layout = Packs<Opcode::Unwinding>;
};

/// The address of one of Unit::Fields in an object.
struct Field {
  Reg Object = Zero;
  uint32_t Index = 0;
  using Layout = Packs<Opcode::Field, InA, InX>;
};

/// The address of an element of an array.
struct Element {
  Reg Base = Zero, Index = Zero;
  using Layout = Packs<Opcode::Element, InA, InB>;
};

struct Arith {
  Operator Op = Operator::Add;
  Reg Left = Zero, Right = Zero;
  Sort Type = Sort::Signed;
  /// For Operator::Query, tells one function from another.
  int64_t Query = 0;
  using Layout = Packs<Opcode::Arith, InMode, InA, InB, InType, InLarge>;
};

struct Compare {
  Relation Op = Relation::Equal;
  Reg Left = Zero, Right = Zero;
  Sort Type = Sort::Bool;
  using Layout = Packs<Opcode::Compare, InMode, InA, InB, InType>;
};

/// A load or a store has a site if its address may lie behind a handle.
struct Load {
  Reg Address = Zero;
  Sort Type = Sort::Signed;
  SiteId At = 0;
  using Layout = Packs<Opcode::Load, InA, InType, InSite>;
};

struct Store {
  Reg Address = Zero, Value = Zero;
  Sort Type = Sort::Signed;
  SiteId At = 0;
  /// StoreFlags.
  uint8_t Flags = 0;
  using Layout = Packs<Opcode::Store, InA, InB, InType, InSite, InMode>;
};

/// Sets all of an object.
struct Fill {
  Reg Object = Zero;
  FillMode Mode = FillMode::Zero;
  using Layout = Packs<Opcode::Fill, InA, InMode>;
};

/// Copies an object whose fields are too many to list.
struct Copy {
  Reg To = Zero, From = Zero;
  SiteId At = 0;
  using Layout = Packs<Opcode::Copy, InA, InB, InSite>;
};

/// A copy of an array on the heap. For one of which too little is known, it is
/// the array itself.
struct Clone {
  Reg Array = Zero;
  using Layout = Packs<Opcode::Clone, InA>;
};

/// A container forgets some of its elements, and does nothing with them.
struct Drop {
  Reg Elements = Zero;
  SiteId At = 0;
  using Layout = Packs<Opcode::Drop, InA, InSite>;
};

/// The address of a new heap object.
struct New {
  HeapMode Mode = HeapMode::New;
  SiteId At = 0;
  using Layout = Packs<Opcode::New, InMode, InSite>;
};

/// A `shared_ptr` takes the object.
struct Share {
  Reg Object = Zero;
  SiteId At = 0;
  using Layout = Packs<Opcode::Share, InA, InSite>;
};

/// Gives memory back to the host's allocator.
struct Free {
  Reg Pointer = Zero;
  ReleaseMode Mode = ReleaseMode::Now;
  SiteId At = 0;
  /// What it points to, as an index into Unit::Records, or 0.
  uint32_t Record = 0;
  using Layout = Packs<Opcode::Free, InA, InMode, InSite, InX>;
};

/// Gives up on the handles that a value is or leads to.
struct Escape {
  Reg Value = Zero;
  EscapeMode Mode = EscapeMode::Keep;
  Reason Why = {};
  SiteId At = 0;
  using Layout = Packs<Opcode::Escape, InA, InMode, InSmall, InSite>;
};

struct Call {
  /// The Query of a call through a pointer or a `std::function`.
  static constexpr int64_t Indirect = 1;

  Reg Callee = Zero;
  /// For an indirect call, `this`, should the callee turn out to have one.
  Reg Closure = Zero;
  Sort Type = Sort::Signed;
  /// CallFlags.
  uint8_t Flags = 0;
  SiteId At = 0;
  /// An even number other than 0 makes a callee with no body an
  /// Operator::Query.
  int64_t Query = 0;
  /// A range of Function::Args.
  uint32_t FirstArg = 0;
  uint8_t NumArgs = 0;
  Label OnThrow = 0;
  using Layout = Packs<Opcode::Call, InA, InB, InType, InMode, InSite, InLarge,
                       InY, InSmall, InX>;

  bool has(uint8_t AnyOf) const { return (Flags & AnyOf) != 0; }
  bool isIndirect() const { return Query == Indirect; }
  bool isQuery() const { return Query != 0 && !isIndirect(); }
};

// What modelled calls do. `Family` indexes Unit::Families. An operation with a
// `Status` takes effect where that register is zero.

/// Makes a modelled call, and gives its status.
struct Status {
  CallRole Role = CallRole::Work;
  Sort Type = Sort::Status;
  SiteId At = 0;
  using Layout = Packs<Opcode::Status, InMode, InType, InSite>;
};

/// A new handle, or the null one where the call fails.
struct Acquire {
  uint32_t Family = 0;
  Reg Status = Zero;
  AcquireMode Mode = AcquireMode::Plain;
  Sort Type = Sort::Pointer;
  SiteId At = 0;
  using Layout = Packs<Opcode::Acquire, InX, InB, InMode, InType, InSite>;
};

struct Release {
  uint32_t Family = 0;
  Reg Handle = Zero;
  SiteId At = 0;
  /// Eventually, if it goes back to an allocator.
  ReleaseMode Mode = ReleaseMode::Now;
  using Layout = Packs<Opcode::Release, InX, InA, InSite, InMode>;
};

/// Opens a scope, or registers something under a key. Zero is no key.
struct Activate {
  uint32_t Family = 0;
  Reg Key = Zero, Status = Zero;
  AcquireMode Mode = AcquireMode::Plain;
  SiteId At = 0;
  using Layout = Packs<Opcode::Activate, InX, InA, InB, InMode, InSite>;
};

/// Closes the scope with that key, or the innermost.
struct Undo {
  uint32_t Family = 0;
  Reg Key = Zero;
  ReleaseMode Mode = ReleaseMode::Now;
  SiteId At = 0;
  using Layout = Packs<Opcode::Undo, InX, InA, InMode, InSite>;
};

/// The current value of a switch, such as the current device.
struct Save {
  uint32_t Family = 0;
  Reg Status = Zero;
  Sort Type = Sort::Signed;
  SiteId At = 0;
  using Layout = Packs<Opcode::Save, InX, InB, InType, InSite>;
};

/// Sets a switch, and gives the status of the call.
struct Switch {
  uint32_t Family = 0;
  Reg To = Zero;
  /// The same call saves the old value.
  bool IsExchange = false;
  Sort Type = Sort::Signed;
  SiteId At = 0;
  using Layout = Packs<Opcode::Switch, InX, InA, InMode, InType, InSite>;
};

/// Destroys a context, or with Zero resets the device.
struct Reset {
  Reg Context = Zero;
  SiteId At = 0;
  using Layout = Packs<Opcode::Reset, InA, InSite>;
};

/// An amount of free or used memory.
struct Measure {
  Sort Type = Sort::Unsigned;
  SiteId At = 0;
  using Layout = Packs<Opcode::Measure, InType, InSite>;
};

/// Needs a value to be alive, and what lies behind it in local variables, to
/// that depth.
struct Use {
  Reg Value = Zero;
  SiteId At = 0;
  uint8_t Depth = 0;
  using Layout = Packs<Opcode::Use, InA, InSite, InMode>;
};

/// A value is put in a handle or a scope, from which it can be had again.
/// Ex) cublasSetStream(Blas, Stream);
struct Attach {
  Reg Value = Zero, To = Zero;
  SiteId At = 0;
  using Layout = Packs<Opcode::Attach, InA, InB, InSite>;
};

/// A call needs a current context, unless it is given a stream or a context.
struct NeedsContext {
  Reg Given = Zero;
  SiteId At = 0;
  using Layout = Packs<Opcode::NeedsContext, InA, InSite>;
};

/// A function becomes the entry of a new thread.
struct Spawn {
  Reg Entry = Zero;
  using Layout = Packs<Opcode::Spawn, InA>;
};

/// Whether the running test has failed.
struct HasFailed {
  bool OnlyIfAborted = false;
  Sort Type = Sort::Status;
  using Layout = Packs<Opcode::HasFailed, InMode, InType>;
};

struct Mark {
  Event What = Event::Return;
  SiteId At = 0;
  using Layout = Packs<Opcode::Mark, InMode, InSite>;
};

// Control flow.

/// The library allocates, which throws if calls may.
struct Allocate {
  SiteId At = 0;
  Label OnThrow = 0;
  using Layout = Packs<Opcode::Allocate, InSite, InX>;
};

struct Throw {
  /// An index into Unit::Thrown, or 0 to rethrow.
  uint32_t Thrown = 0;
  SiteId At = 0;
  Label To = 0;
  using Layout = Packs<Opcode::Throw, InY, InSite, InX>;
};

/// Adds to the number of exceptions in flight.
struct Unwind {
  int64_t By = 0;
  using Layout = Packs<Opcode::Unwind, InLarge>;
};

/// The start of a `try` block.
struct Try {
  uint32_t Number = 0;
  using Layout = Packs<Opcode::Try, InX>;
};

/// Whether the exception in flight has a type.
struct Catches {
  uint64_t TypeHash = 0;
  /// The type is `std::exception`, which an unknown exception is taken for.
  bool IsRoot = false;
  using Layout = Packs<Opcode::Catches, InLarge, InMode>;
};

/// The start of one of the handlers of a `try`.
struct Catch {
  uint32_t Try = 0;
  SiteId At = 0;
  using Layout = Packs<Opcode::Catch, InX, InSite>;
};

/// Where jumps to a label arrive.
struct Target {
  Label Name = 0;
  /// One more than an index into Function::Loops, if a loop starts here.
  uint32_t Loop = 0;
  using Layout = Packs<Opcode::Target, InX, InY>;

  bool startsLoop() const { return Loop != 0; }
};

/// A jump to label 0 unwinds into the caller.
struct Goto {
  Label To = 0;
  using Layout = Packs<Opcode::Goto, InX>;
};

struct Branch {
  Reg Test = Zero;
  Label Then = 0, Else = 0;
  SiteId At = 0;
  using Layout = Packs<Opcode::Branch, InA, InX, InY, InSite>;
};

struct Return {
  Reg Value = Zero;
  using Layout = Packs<Opcode::Return, InA>;
};

/// Ends the process.
struct Exit {
  Reg Code = Zero;
  /// It stands where a program ends when all is well.
  bool IsNormal = false;
  using Layout = Packs<Opcode::Exit, InA, InMode>;
};

} // namespace op

/// Whether the value of \p I is the same on every path.
inline bool isInvariant(const Instr &I) {
  return I.is<op::Const, op::Param, op::Local, op::Global, op::Function>();
}

/// The number that \p I gives, if it is a constant.
inline std::optional<int64_t> constantOf(const Instr &I) {
  return I.is<op::Const>() ? std::optional(I.as<op::Const>().Number)
                           : std::nullopt;
}

} // namespace cudaleak::ir

#endif // CUDALEAK_IR_OPS_H
