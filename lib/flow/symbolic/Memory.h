// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What each address holds on each path.
///
/// There is one memory for all paths of a function. A store changes a cell on
/// the paths that reach it and leaves it alone on the others, so nothing is
/// copied at a branch or merged at a join.

#ifndef CUDALEAK_FLOW_SYMBOLIC_MEMORY_H
#define CUDALEAK_FLOW_SYMBOLIC_MEMORY_H

#include "flow/symbolic/Algebra.h"
#include <deque>

namespace cudaleak::flow {

class Memory {
public:
  struct Cell {
    const Term *Address = nullptr;
    Sort Of = Sort::Signed;
    Value Holds;
    /// The last store to it, and how many stores came before that one.
    const Trace *Writer = nullptr;
    unsigned Time = 0;
  };

  struct Fill {
    const Term *Address = nullptr;
    FillMode Mode = FillMode::Zero;
    Cond When;
    /// Tells the unknown content that it leaves from any other.
    const Term *Version = nullptr;
    unsigned Time = 0;
    /// For a copy, the object whose content on entry it holds.
    const Term *Source = nullptr;
  };

  explicit Memory(Algebra &Alg) : Alg(Alg) {}

  /// What the cell holds on every path, the ended ones included.
  Value read(const Term *Address, Sort) const;
  /// Creates the cell if nothing was written to it yet.
  Cell &cell(const Term *Address, Sort);
  void write(Cell &, const Value &, Cond When, const Trace *Writer);

  /// Sets all of an object, except on the paths that \p Keep returns for a
  /// term that a cell holds.
  void fill(const Term *Address, FillMode, Cond When,
            llvm::function_ref<Cond(const Term *)> Keep,
            const Term *Source = nullptr);
  /// The fill that gives a copy of \p Object the same unwritten cells.
  std::pair<FillMode, const Term *> background(const Term *Object, Cond When);
  /// The object of the caller that \p Object was last made a copy of, if any.
  const Term *copiedFrom(const Term *Object) const;
  /// Whether \p Part lies in the object, and not in the next ones of an array.
  static bool isInObject(const Term *Part, const Term *Object);
  /// The part of \p To that corresponds to \p Part of \p From.
  const Term *rebase(const Term *Part, const Term *From, const Term *To) const;

  /// Visits the written cells at \p Address and in its fields and elements.
  void forEachCell(const Term *Address,
                   llvm::function_ref<void(const Cell &)>) const;

  /// In the order of their first store.
  const std::deque<Cell> &cells() const { return Cells; }
  const std::deque<Fill> &fills() const { return Fills; }

private:
  struct Node {
    Cell *Content = nullptr;
    bool IsLinked = false;
    llvm::SmallVector<const Term *, 2> Parts;
    llvm::SmallVector<const Fill *, 1> Fills;
  };

  llvm::SmallVector<Cell *, 8> cellsIn(const Term *Address) const;
  Node &link(const Term *Address);
  const Node *find(const Term *Address) const;
  Value unwritten(const Term *Address, Sort) const;
  Value filled(const Fill &, const Term *Address, Sort) const;

  Algebra &Alg;
  llvm::DenseMap<const Term *, Node> Nodes;
  std::deque<Cell> Cells;
  std::deque<Fill> Fills;
  unsigned Time = 0;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_SYMBOLIC_MEMORY_H
