// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Says what a function does with the one slot that is being judged.

#ifndef CUDALEAK_FLOW_OWNERSHIP_INQUIRY_H
#define CUDALEAK_FLOW_OWNERSHIP_INQUIRY_H

#include "flow/ownership/Custody.h"

namespace cudaleak::flow {

class Inquiry {
public:
  Inquiry(const Accesses &Index, const Holding &H, const Slot &S)
      : Index(Index), H(H), S(S) {}

  /// Whether an access is to the slot, or to something that it lies in.
  bool isOn(const Access &A) const { return A.Of && S.isLike(A.Of); }
  bool encloses(const Access &) const;

  // Each gives the access by which a function does that, or null.
  const Access *fills(const Conduct &In) const {
    return In.find(Fills, [&](const Access &A) { return isOn(A); });
  }
  /// It releases the handle in a way that fits, or moves it out.
  const Access *releases(const Conduct &) const;
  const Access *misfits(const Conduct &) const;
  const Access *clears(const Conduct &In) const {
    return In.find(Clears, [&](const Access &A) { return encloses(A); });
  }
  /// It lets code that is not followed have the handle.
  const Access *passesOn(const Conduct &, uint16_t Ways = Lends | Shares) const;
  /// It releases or undoes something else of its caller's.
  const Access *releasesOther(const Conduct &) const;

  Custody released(const Conduct &By, const Access *Deed) const;
  Custody unknown(Reason Why, const Conduct *By = nullptr,
                  const Access *Deed = nullptr) const {
    return {Custody::Kind::Unknown, &S, By, Deed, Why};
  }
  Custody forgotten(const Conduct *By) const {
    return {Custody::Kind::Forgotten, &S, By};
  }
  Custody cleared(const Conduct &By) const {
    return {Custody::Kind::Cleared, &S, &By, clears(By)};
  }

  const Accesses &Index;
  const Holding &H;
  const Slot &S;
  /// Whether code that is not visible is unable to name the field.
  bool IsSealed = false;
};

/// For a holding whose slot starts at a global.
Custody custodyOfGlobal(const Inquiry &, const Conduct &Opener);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_OWNERSHIP_INQUIRY_H
