// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// A translation unit, lowered to what matters for resource lifetimes.
///
/// A unit refers to no AST, so it can be stored, and analysed together with
/// other units without parsing any of them again.

#ifndef CUDALEAK_IR_UNIT_H
#define CUDALEAK_IR_UNIT_H

#include "ir/Ops.h"
#include "model/Model.h"
#include "support/Location.h"
#include <memory>

namespace cudaleak::ir {

/// How a function without a body is taken to treat an argument.
enum class Passing : uint32_t {
  Borrowed,
  Lent,
  Untyped, ///< Lent as a `void *`, so that its fields are hidden.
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

struct LocalVariable {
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
  /// An index into Unit::Patches, or 0. At a condition it flips the condition,
  /// and at a call it covers the callee's name. At a `return` its text has a
  /// `%` where a statement can go.
  uint32_t Patch = 0;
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

/// A call that looks as if it hands out a handle, and that no model describes.
/// Ex) nvjpegCreateSimple(&Handle);
struct CallWithoutRow {
  SiteId At = 0;
  /// An index into Unit::Functions, if another unit may hold the body.
  uint32_t Callee = 0;
  /// Where the handle is, as a row would say it: `*arg0` or `result`.
  std::string Operand;
};

struct Interface;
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
    /// The body of a test.
    Test = 1 << 13,
    /// Runs before tests, or before `main`.
    Startup = 1 << 14,
    /// Runs after a test.
    Teardown = 1 << 15,
    Public = 1 << 16,
    ReturnsEnum = 1 << 17,
    ReturnsValue = 1 << 18,
    /// Its body runs at a time that a call does not show.
    Coroutine = 1 << 19,
    /// A call to the toolkit lies in an expression that nests too deeply.
    NestsTooDeeply = 1 << 20,
    CallsHIP = 1 << 21,
    Virtual = 1 << 22,
    Const = 1 << 23,

  };

  std::string Name;
  /// What other units know it by. Empty if they cannot.
  std::string Symbol;
  uint32_t Flags = 0;
  Sort Result = Sort::Signed;
  /// Its class, else the struct that its first parameter points to, else 0.
  uint32_t Record = 0;
  SiteId Site = 0;
  /// The struct that it returns a pointer to, or 0.
  uint32_t ResultRecord = 0;
  /// An index into Unit::Interfaces if it is a virtual function of one, else 0.
  uint32_t Implements = 0;
  static constexpr size_t MaxHandleParams = 24;
  /// Bit N is set if parameter N has the type of a handle, and is used.
  uint32_t HandleParams = 0;
  uint32_t NumLabels = 1;
  /// Tells overloads apart, and is equal for all instantiations. 0 unless the
  /// function is reported.
  uint64_t Signature = 0;
  std::vector<std::string> Params;
  std::vector<Instr> Code;
  std::vector<Argument> Args;
  std::vector<LocalVariable> Locals;
  std::vector<Loop> Loops;
  std::vector<CallWithoutRow> WithoutRow;

  const Unit *Parent = nullptr;

  bool is(uint32_t AnyOf) const { return (Flags & AnyOf) != 0; }
  llvm::ArrayRef<Argument> args(const op::Call &Call) const {
    return llvm::ArrayRef(Args).slice(Call.FirstArg, Call.NumArgs);
  }
  const Loop &loopAt(op::Target Start) const {
    assert(Start.startsLoop());
    return Loops[Start.Loop - 1];
  }
  /// Whether its text reads one of the parameters whose bits are set.
  bool readsAnyOf(uint32_t Chosen) const;
  /// The function that \p R is the address of, or null.
  const Function *functionAt(Reg R) const;
  /// The interface that a call goes through, or null.
  const Interface *interfaceOf(const op::Call &) const;
};

struct Field {
  enum class Kind : uint32_t {
    User,
    Library,  ///< Of a toolkit struct, a closure or a standard type.
    Owning,   ///< Likewise, and it keeps the object that it points to alive.
    Elements, ///< Likewise, and that is the array of a container.
    OfPair,   ///< Likewise, and it is `first` or `second`.
    /// A made-up flag that is taken to be clear unless it is seen to be set.
    RarelySet,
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
  /// An index into Unit::Interfaces if it points to a function of one, else 0.
  uint32_t Implements = 0;

  const Unit *Parent = nullptr;
};

/// A virtual function, or a function pointer in a struct, that may hand out a
/// handle or take one back. Ex) virtual void *allocate(size_t Bytes);
struct Interface {
  uint64_t Id = 0;
  std::string Name;
};

/// A function that is put in a field of a struct, or a method of a class that
/// may hand out a handle or take one back.
struct Entry {
  /// Equal for the entries of one table or class.
  uint64_t Table = 0;
  uint32_t Function = 0;
  /// The one that it implements, or 0.
  uint32_t Implements = 0;
  /// Bit N is set if parameter N has the type that another entry hands out.
  uint32_t TakesBack = 0;
  /// A hash of its parameters' types, but for that of the handle.
  uint64_t Shape = 0;
  bool HandsOut = false, IsMethod = false;
  /// The handle comes in an object, such as a `thrust::device_ptr`.
  bool IsBoxed = false;
  /// It has the name that the standard gives an allocator's method.
  bool IsDeallocate = false;
};

struct Global {
  uint64_t Id = 0;
  std::string Name;
  SiteId Site = 0;
  bool IsThreadLocal = false, IsInFunction = false;
  /// Other units may name it.
  bool IsExternal = false;
  /// It is a number that only counts up and down from 0 or more.
  bool IsCounter = false;
  /// Functions that take no argument, or 0.
  uint32_t Initializer = 0, Destructor = 0;

  const Unit *Parent = nullptr;
};

/// What a unit knows of how long the objects of a class last.
struct Lifespan {
  /// Whether it makes one that lasts as long as the process, and any other.
  bool HasLasting = false, HasOther = false;
  /// Whether code outside the class can make one, and whether any can destroy
  /// one.
  bool IsConstructible = true, IsDestructible = true;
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
  Lifespan Objects;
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

  /// Whether the call that this family stands for takes a resource of \p Other.
  bool accepts(const Family &Other) const {
    return llvm::is_contained(Accepts, Other.Id);
  }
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
  std::vector<Patch> Patches;
  std::vector<Function> Functions;
  std::vector<Field> Fields;
  std::vector<Global> Globals;
  std::vector<Record> Records;
  std::vector<Family> Families;
  std::vector<ThrownType> Thrown;
  std::vector<Interface> Interfaces;
  /// It has no entry that stands for none.
  std::vector<Entry> Entries;

  /// Points functions, fields and globals at the unit, which must not move
  /// afterwards.
  void adoptChildren();
};

inline const Function *Function::functionAt(Reg R) const {
  const auto Named = Code[R].get<op::Function>();
  return Named ? &Parent->Functions[Named->Index] : nullptr;
}

inline const Interface *Function::interfaceOf(const op::Call &Call) const {
  const auto Load = Code[Call.Callee].get<op::Load>();
  const auto Part = Load ? Code[Load->Address].get<op::Field>() : std::nullopt;
  const uint32_t Index = Part ? Parent->Fields[Part->Index].Implements
                         : Call.has(CallVirtual) && functionAt(Call.Callee)
                             ? functionAt(Call.Callee)->Implements
                             : 0;
  return Index ? &Parent->Interfaces[Index] : nullptr;
}

inline const Record &recordOf(const Field &F) {
  return F.Parent->Records[F.Record];
}

inline const Record &recordOf(const Function &F) {
  return F.Parent->Records[F.Record];
}

/// The bytes are private to one build of cudaleak, and equal for equal units.
std::string serialize(const Unit &);
/// Null if the bytes are too few or too many.
std::shared_ptr<const Unit> deserialize(llvm::StringRef Bytes);

} // namespace cudaleak::ir

#endif // CUDALEAK_IR_UNIT_H
