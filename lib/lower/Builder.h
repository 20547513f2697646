// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What a model of a library may emit: instructions, and accesses to the
/// operands of a call. See also Objects.h and Calls.h.

#ifndef CUDALEAK_LOWER_BUILDER_H
#define CUDALEAK_LOWER_BUILDER_H

#include "lower/Emitter.h"
#include "lower/UnitBuilder.h"
#include "clang/AST/ExprCXX.h"

namespace cudaleak::lower {

/// An expression that has been evaluated.
struct Evaluated {
  /// The value of a scalar that is no lvalue, else the address.
  Reg Where = Zero;
  clang::QualType Type;
  bool IsAddress = false;
  /// Whether it may be moved from.
  bool IsRValue = true;
  /// Null if the library, not the user, makes the call.
  const clang::Expr *Source = nullptr;
};

/// A call whose operands have been evaluated.
struct Invocation {
  const clang::FunctionDecl *Callee = nullptr;
  /// An identifier, an operator such as `[]`, or empty for a constructor.
  llvm::StringRef Name;
  /// The address of the object that is called or constructed.
  std::optional<Evaluated> Object;
  llvm::SmallVector<Evaluated, 4> Args;
  /// The type of the result, and where it goes if it is an object.
  clang::QualType Result;
  Reg Into = Zero;
  SiteId At = 0;
  uint8_t Flags = 0;

  /// The argument with this number, or the object for Operand::This. Null if
  /// there is none.
  const Evaluated *operand(unsigned Number) const {
    if (Number == model::Operand::This)
      return Object ? &*Object : nullptr;
    return Number < Args.size() ? &Args[Number] : nullptr;
  }
};

/// What calling an object or a function pointer comes to.
struct Callable {
  Reg Function = Anything, Object = Zero;
  /// Null unless it is known without running the code.
  const clang::FunctionDecl *Declaration = nullptr;
};

inline bool isOneOf(llvm::StringRef Name,
                    std::initializer_list<llvm::StringRef> Names) {
  return llvm::is_contained(Names, Name);
}

class Builder : public Emitter {
public:
  Builder(UnitBuilder &Whole, Function &F)
      : Emitter(F), Whole(Whole), Types(Whole.Types), Places(Whole.Places),
        Ctx(Whole.Ctx) {}
  virtual ~Builder() = default;

  virtual Evaluated evaluate(const clang::Expr *) = 0;
  /// The value of an expression that is a literal or names a constant.
  virtual std::optional<Reg> folded(const clang::Expr &) = 0;

  /// The scalar itself, or the address of an object.
  Reg value(const Evaluated &);
  /// A scalar that has no address is copied to a temporary.
  Reg address(const Evaluated &);
  Reg value(const clang::Expr *E) { return value(evaluate(E)); }
  Reg address(const clang::Expr *E) { return address(evaluate(E)); }
  /// The scalar that stands for a smart pointer, an iterator or their like.
  Reg scalarOf(const Evaluated &);
  Reg functionRef(const clang::FunctionDecl &);
  using Emitter::compare;
  Reg compare(clang::BinaryOperatorKind, Reg L, Reg R);

  Reg member(Reg Object, const clang::FieldDecl &);
  /// The address of an element. Arrays of arrays are laid out flat.
  Reg element(Reg Base, Reg Index, clang::QualType Element);
  /// The address of a made-up field of a modelled type.
  Reg part(Reg Object, llvm::StringRef Name) {
    return field(Object, Whole.libraryField(Name));
  }
  Reg pointee(Reg SmartPointer) {
    return field(SmartPointer,
                 Whole.libraryField("pointee", Field::Kind::Owning));
  }
  Reg storage(Reg Container) {
    return field(Container,
                 Whole.libraryField("storage", Field::Kind::Elements));
  }
  Reg pairMember(Reg Pair, unsigned Index) {
    return field(Pair, Whole.libraryField(Index == 0 ? "first" : "second",
                                          Field::Kind::OfPair));
  }
  /// The address of a made-up flag that is clear unless it is seen to be set.
  Reg flag(Reg Object, llvm::StringRef Name) {
    return field(Object, Whole.libraryField(Name, Field::Kind::RarelySet));
  }

  /// For the address of a `shared_ptr` that never shares, its deleter, which
  /// has no type if it is the default one. Null for any other address.
  Evaluated *soleOwnerAt(Reg Address) {
    const auto Found = SoleOwners.find(Address);
    return Found == SoleOwners.end() ? nullptr : &Found->second;
  }
  /// Notes that a variable or field lies at an address.
  void noteVariable(const clang::ValueDecl &D, Reg Address) {
    if (Types.libraryType(D.getType()) == LibraryType::SharedPtr &&
        Whole.isSoleOwner(D))
      SoleOwners[Address];
  }

  /// While the result exists, the objects that are made last as long as the
  /// process, or not.
  [[nodiscard]] llvm::SaveAndRestore<bool> makeLasting(bool Are) {
    return {MakesLasting, Are};
  }
  void noteObject(clang::QualType Type) {
    Whole.noteObject(Type, MakesLasting);
  }

  /// Whether a static object is being destroyed. It is then taken to hold the
  /// last reference to what it shares.
  bool destroysStatic() const { return DestroysStatic; }
  void setDestroysStatic() { DestroysStatic = true; }
  /// Whether a call of `exit` here is the normal end of a program.
  bool isAtProgramEnd() {
    return InLastStatement || function().is(Function::Main);
  }
  void setInLastStatement(bool Is) { InLastStatement = Is; }
  /// Calls \p Spell, unless the implicit destructor of \p Class is being
  /// spelled out already. Ex) struct Node { std::unique_ptr<Node> Next; };
  bool spellDestructor(const clang::CXXRecordDecl &Class,
                       llvm::function_ref<void()> Spell);

  UnitBuilder &Whole;
  Catalog &Types;
  Sites &Places;
  clang::ASTContext &Ctx;

private:
  bool DestroysStatic = false, InLastStatement = false, MakesLasting = false;
  llvm::DenseMap<Reg, Evaluated> SoleOwners;
  llvm::SmallVector<const clang::CXXRecordDecl *> Destroying;
};

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_BUILDER_H
