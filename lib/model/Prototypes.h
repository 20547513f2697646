// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The functions that installed headers declare for a model's libraries.

#ifndef CUDALEAK_MODEL_PROTOTYPES_H
#define CUDALEAK_MODEL_PROTOTYPES_H

#include "model/Model.h"
#include <map>
#include <memory>

namespace cudaleak::model {

/// A C type, with its typedefs resolved.
struct CType {
  enum class Kind { Other, Integer, Float, Pointer, Record, Function };

  struct Field {
    std::string Name;
    unsigned Offset = 0;
    std::shared_ptr<const CType> Type;
  };

  Kind Is = Kind::Other;
  /// Zero for `void` and for a structure that is only declared.
  unsigned Size = 0;
  bool IsConst = false, IsEnum = false;
  /// As it was written.
  std::string Spelling;
  /// Null where a type is nested too deeply to matter.
  std::shared_ptr<const CType> Pointee;
  std::vector<Field> Fields;
};

struct Prototype {
  struct Parameter {
    std::string Name;
    CType Type;
  };

  std::string Header;
  CType Result;
  std::vector<Parameter> Parameters;
  /// It is defined in the header, so no library exports it.
  bool IsInline = false;
};

/// By the name of the symbol.
using Prototypes = std::map<std::string, Prototype>;

/// Parses those headers of the libraries in \p M that the compiler options
/// \p Flags find, with and without per-thread default streams.
llvm::Expected<Prototypes> readPrototypes(const Model &M,
                                          llvm::ArrayRef<std::string> Flags);

/// Where an operand's value is, within an argument or what that points to.
struct Place {
  unsigned Offset = 0, Size = 0;
};

/// Fails, with the cause, if \p Op names no integer or pointer in \p Callee.
llvm::Expected<Place> locate(const Operand &Op, const Prototype &Callee);

} // namespace cudaleak::model

#endif // CUDALEAK_MODEL_PROTOTYPES_H
