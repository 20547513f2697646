// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Matches accesses with a slot.

#include "flow/ownership/Inquiry.h"
#include "llvm/ADT/Sequence.h"

namespace cudaleak::flow {

bool Inquiry::encloses(const Access &A) const {
  if (A.Record != 0)
    return S.leadsThrough(A.Record);
  if (!A.Of)
    return false;
  if (S.endsLike(A.Of, S.Path.size()))
    return A.Of.Hops <= S.Hops;
  return llvm::any_of(llvm::seq(S.Path.size()),
                      [&](size_t Length) { return S.endsLike(A.Of, Length); });
}

const Access *Inquiry::releases(const Conduct &In) const {
  const model::Resource &Kind = H.Of->Resource;
  const Access *Best = nullptr;
  In.find(Empties | Undoes | Frees | Resets, [&](const Access &A) {
    const bool Fits = !A.Resource || A.Resource->accepts(*H.Of);
    bool Takes = false;
    if (A.How == Resets)
      Takes = Kind.FreedByReset && In.Of->Record != 0 && S.field() &&
              recordOf(*In.Of).Id == recordOf(*S.field()).Id;
    else if (H.IsKeyed || A.How == Undoes)
      Takes = H.IsKeyed && A.How == Undoes && Fits;
    else if (A.How == Frees)
      Takes = isOn(A) && !Kind.IsMemory;
    else if (A.How == Releases && A.Resource)
      Takes = isOn(A) && Fits;
    else
      // To move it to the same field of another object decides nothing.
      Takes = A.Record == 0 && encloses(A) &&
              (!A.To || !S.field() || A.To->Id != S.field()->Id);
    if (Takes && (!Best || A.Resource))
      Best = &A;
    return Takes && A.Resource;
  });
  return Best;
}

const Access *Inquiry::misfits(const Conduct &In) const {
  return H.IsKeyed ? nullptr : In.find(Releases | Frees, [&](const Access &A) {
    return isOn(A) && !A.Why &&
           (A.Resource ? !A.Resource->accepts(*H.Of) : H.Of->Resource.IsMemory);
  });
}

const Access *Inquiry::passesOn(const Conduct &In, uint16_t Ways) const {
  return In.find(Ways, [&](const Access &A) {
    // A base cannot name the fields of a class that derives from it.
    if (!encloses(A) || (A.Why == Reason::BaseDestructor && !S.Path.empty() &&
                         recordOf(*S.Path[0]).Id == recordOf(*In.Of).Id))
      return false;
    if (A.To)
      return S.field() && A.To->Id != S.field()->Id &&
             Index.any(A.To->Id, Empties | Renews);
    // Who gets an object may not be able to see its fields.
    const bool IsObject = A.Record != 0 || !S.endsLike(A.Of, S.Path.size());
    return !IsObject ||
           (!(IsSealed && A.Record != 0 && A.Why != Reason::ComplexCallee) &&
            A.Why != Reason::UntypedArgument);
  });
}

const Access *Inquiry::releasesOther(const Conduct &In) const {
  return In.find(Releases | Undoes, [&](const Access &A) {
    return A.Resource && A.Of && !isOn(A);
  });
}

Custody Inquiry::released(const Conduct &By, const Access *Deed) const {
  if (Deed->How == MovesOut)
    return unknown(Reason::MovedOut, &By, Deed);
  return {Custody::Kind::Released, &S, &By, Deed};
}

} // namespace cudaleak::flow
