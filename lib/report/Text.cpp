// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Prints findings in Clang's form.

#include "report/Text.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;

namespace cudaleak::report {

constexpr unsigned TabStop = 8;
constexpr unsigned GutterWidth = 5;
/// Generated code can hold a megabyte on one line.
constexpr size_t MaxBytesAroundCaret = 200;

/// Appends \p Text so that it cannot control a terminal, and returns the
/// column that it ends in.
static unsigned appendPrintable(std::string &Out, StringRef Text,
                                unsigned Column) {
  std::string Valid = validUTF8(Text);
  for (StringRef Rest = Valid; !Rest.empty();) {
    StringRef Character = Rest.take_front(getNumBytesForUTF8(Rest.front()));
    Rest = Rest.drop_front(Character.size());
    int Width = sys::unicode::columnWidthUTF8(Character);
    if (Character == "\t") {
      Width = static_cast<int>(TabStop - (Column % TabStop));
      Out.append(Width, ' ');
    } else if (Width < 0) {
      Width = 1;
      Out += "\uFFFD";
    } else {
      Out += Character;
    }
    Column += Width;
  }
  return Column;
}

static void writeSnippet(raw_ostream &OS, const Location &Where,
                         Sources &Files) {
  std::optional<Sources::Line> Line = Files.lineAt(Where);
  if (!Line)
    return;
  std::string Text;
  unsigned Caret =
      appendPrintable(Text, Line->Before.take_back(MaxBytesAroundCaret), 0);
  appendPrintable(Text, Line->After.take_front(MaxBytesAroundCaret), Caret);

  std::string Number = std::to_string(Where.Line);
  unsigned Gutter = std::max<unsigned>(GutterWidth, Number.size());
  OS << right_justify(Number, Gutter) << " | " << Text << '\n';
  OS.indent(Gutter) << " | ";
  OS.indent(Caret).changeColor(raw_ostream::GREEN, /*Bold=*/true) << '^';
  OS.resetColor() << '\n';
}

static void writeHeading(raw_ostream &OS, const Location &Where,
                         StringRef Level, raw_ostream::Colors Colour) {
  OS.changeColor(raw_ostream::SAVEDCOLOR, /*Bold=*/true)
      << displayPath(Where.File) << ':' << Where.Line << ':' << Where.Column
      << ": ";
  OS.changeColor(Colour, /*Bold=*/true) << Level << ": ";
  OS.resetColor();
}

void writeText(raw_ostream &OS, ArrayRef<Finding> Findings, Sources &Files) {
  for (const Finding &F : Findings) {
    writeHeading(OS, F.Where, "warning", raw_ostream::MAGENTA);
    OS.changeColor(raw_ostream::SAVEDCOLOR, /*Bold=*/true)
        << F.Message << " [" << F.Check << ']';
    OS.resetColor() << '\n';
    writeSnippet(OS, F.Where, Files);

    const Location *Previous = &F.Where;
    for (const Note &N : F.Notes) {
      writeHeading(OS, N.Where, "note", raw_ostream::CYAN);
      OS << N.Message << '\n';
      if (N.Where != *Previous)
        writeSnippet(OS, N.Where, Files);
      Previous = &N.Where;
    }
  }
}

} // namespace cudaleak::report
