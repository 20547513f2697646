// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads operands, and finds the parts of objects.

#include "lower/Builder.h"

using namespace clang;

namespace cudaleak::lower {

Reg Builder::value(const Evaluated &O) {
  if (!O.IsAddress || Catalog::isObject(O.Type) || O.Where == Anything)
    return O.Where;
  const Expr *Bare = O.Source ? O.Source->IgnoreParenImpCasts() : nullptr;
  if (const auto *Name = dyn_cast_or_null<DeclRefExpr>(Bare))
    if (const std::optional<Reg> Known = folded(*Name))
      return *Known;
  const auto *Member = dyn_cast_or_null<MemberExpr>(Bare);
  const bool GoesThroughPointer =
      Member && Member->isArrow() && !Member->isImplicitAccess();
  return load(O.Where, Types.sortOf(O.Type),
              GoesThroughPointer ? Places.at(Member->getExprLoc()) : 0);
}

Reg Builder::address(const Evaluated &O) {
  if (O.IsAddress || (!O.Type.isNull() && O.Type->isFunctionType()))
    return O.Where;
  const Reg Copy = local();
  store(Copy, O.Where, Types.sortOf(O.Type));
  return Copy;
}

Reg Builder::scalarOf(const Evaluated &O) {
  switch (Types.libraryType(O.Type)) {
  case LibraryType::None:
    return Catalog::isObject(O.Type) && !O.Type->isArrayType() ? Anything
                                                               : value(O);
  case LibraryType::UniquePtr:
  case LibraryType::SharedPtr:
    return load(pointee(O.Where), Sort::Pointer);
  case LibraryType::Function:
    return load(part(O.Where, "invoker"), Sort::Pointer);
  case LibraryType::Pointer:
  case LibraryType::KeyedIterator:
    return load(O.Where, Sort::Pointer);
  case LibraryType::Box: {
    const QualType Held = Catalog::typeArgument(O.Type, 0);
    return load(O.Where, Held.isNull() ? Sort::Bool : Types.sortOf(Held));
  }
  default:
    return Anything;
  }
}

Reg Builder::functionRef(const FunctionDecl &Callee) {
  if (Catalog::isDeviceOnly(Callee))
    return constant(1U << 20);
  return emit(op::Function{Whole.function(Callee)});
}

Reg Builder::compare(BinaryOperatorKind Op, Reg L, Reg R) {
  switch (Op) {
  case BO_EQ:
    return compare(Relation::Equal, L, R);
  case BO_NE:
    return compare(Relation::NotEqual, L, R);
  case BO_LT:
    return compare(Relation::Less, L, R);
  case BO_GT:
    return compare(Relation::Less, R, L);
  case BO_LE:
    return compare(Relation::LessEqual, L, R);
  case BO_GE:
    return compare(Relation::LessEqual, R, L);
  default:
    llvm_unreachable("no comparison");
  }
}

Reg Builder::member(Reg Object, const FieldDecl &Member) {
  const RecordDecl &In = *Member.getParent();
  const LibraryType Kind = Types.libraryType(Ctx.getCanonicalTagType(&In));
  if (Kind == LibraryType::Pair)
    return pairMember(Object, Member.getFieldIndex());
  if (Kind == LibraryType::Array)
    return part(Object, "elements");
  // The scalars of a union are one cell.
  if (In.isUnion() && !Catalog::isObject(Member.getType()))
    return Object;
  const Reg Address = field(Object, Whole.field(Member));
  noteVariable(Member, Address);
  return Address;
}

Reg Builder::element(Reg Base, Reg Index, QualType Element) {
  const auto *Inner = Ctx.getAsConstantArrayType(Element);
  if (Inner && Index != Zero)
    Index = arith(Operator::Mul, Index,
                  constant(Ctx.getConstantArrayElementCount(Inner)));
  return index(Base, Index);
}

bool Builder::spellDestructor(const CXXRecordDecl &Class,
                              llvm::function_ref<void()> Spell) {
  if (llvm::is_contained(Destroying, &Class))
    return false;
  Destroying.push_back(&Class);
  Spell();
  Destroying.pop_back();
  return true;
}

} // namespace cudaleak::lower
