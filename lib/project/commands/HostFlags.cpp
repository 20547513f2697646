// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Sorts a host compiler's arguments with the help of Clang's option table.

#include "project/commands/HostFlags.h"
#include "support/Paths.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Option/Arg.h"
#include "llvm/Option/ArgList.h"

using namespace llvm;
using namespace clang::options;

namespace cudaleak::project {

static bool matchesAny(const opt::Option &Option, ArrayRef<ID> IDs) {
  return any_of(IDs, [&](ID Each) { return Option.matches(Each); });
}

/// Whether an option selects the language's rules or the headers. All others
/// concern generated code or outputs, and are dropped: some have values that
/// only GCC accepts, and each would keep files from sharing a preamble.
static bool affectsParsing(const opt::Arg &Arg) {
  const opt::Option &Option = Arg.getOption();
  if (Option.matches(OPT_include_pch))
    return false;
  if (Option.matches(OPT_W_Group))
    return !Arg.getSpelling().starts_with("-Werror") &&
           !(Arg.getNumValues() &&
             StringRef(Arg.getValue()).starts_with("error"));
  if (Option.matches(OPT_march_EQ) || Option.matches(OPT_m_x86_Features_Group))
    return true;
  return matchesAny(Option, {OPT_clang_i_Group,
                             OPT_ansi,
                             OPT_fbracket_depth_EQ,
                             OPT_fchar8__t,
                             OPT_fconstexpr_depth_EQ,
                             OPT_fconstexpr_steps_EQ,
                             OPT_fcoroutines,
                             OPT_fdeclspec,
                             OPT_fexceptions,
                             OPT_ffreestanding,
                             OPT_fgnu89_inline,
                             OPT_fms_extensions,
                             OPT_fno_access_control,
                             OPT_fno_char8__t,
                             OPT_fno_exceptions,
                             OPT_fno_operator_names,
                             OPT_fno_rtti,
                             OPT_fopenmp,
                             OPT_frtti,
                             OPT_fshort_enums,
                             OPT_fshort_wchar,
                             OPT_fsigned_char,
                             OPT_ftemplate_depth_EQ,
                             OPT_funsigned_char,
                             OPT_gcc_install_dir_EQ,
                             OPT_gcc_toolchain,
                             OPT_m32,
                             OPT_nostdinc,
                             OPT_nostdincxx,
                             OPT_pthread,
                             OPT_stdlib_EQ,
                             OPT__sysroot_EQ,
                             OPT_target});
}

/// The options that `-Wp,`, `-Xpreprocessor` and `-Xclang` pass on, put in the
/// place of those. CMake passes a precompiled header's source this way.
static std::vector<const char *> unwrap(const opt::InputArgList &Args) {
  opt::ArgStringList Result;
  for (const opt::Arg *Arg : Args) {
    if (!matchesAny(Arg->getOption(),
                    {OPT_Wp_COMMA, OPT_Xpreprocessor, OPT_Xclang})) {
      Arg->render(Args, Result);
      continue;
    }
    for (StringRef Value : Arg->getValues())
      if (!Value.starts_with("-") || Value.starts_with("-D") ||
          Value.starts_with("-U") || Value.starts_with("-I") ||
          Value.starts_with("-include"))
        Result.push_back(Args.MakeArgString(Value));
  }
  return {Result.begin(), Result.end()};
}

static Expected<opt::InputArgList> parse(ArrayRef<const char *> Args) {
  unsigned Index, Missing;
  opt::InputArgList Result = clang::getDriverOptTable().ParseArgs(
      Args, Index, Missing, opt::Visibility(ClangOption));
  if (Missing)
    return createStringError("option '%s' needs a value", Args[Index]);
  return Result;
}

static bool looksLikeGCCTuning(StringRef Arg) {
  return Arg.starts_with("-f") || Arg.starts_with("-m") ||
         Arg.starts_with("-g") || Arg.starts_with("-dump");
}

Expected<HostFlags> readHostFlags(ArrayRef<std::string> Args,
                                  StringRef Directory) {
  auto Pointers = map_to_vector(Args, std::mem_fn(&std::string::c_str));
  Expected<opt::InputArgList> Wrapped = parse(Pointers);
  if (!Wrapped)
    return Wrapped.takeError();
  std::vector<const char *> Unwrapped = unwrap(*Wrapped);
  Expected<opt::InputArgList> Parsed = parse(Unwrapped);
  if (!Parsed)
    return Parsed.takeError();

  HostFlags Flags;
  for (const opt::Arg *Arg : *Parsed) {
    const opt::Option &Option = Arg->getOption();
    auto Keep = [&](std::vector<std::string> &Into) {
      opt::ArgStringList Words;
      Arg->render(*Parsed, Words);
      append_range(Into, Words);
    };
    if (Option.matches(OPT_UNKNOWN)) {
      if (!looksLikeGCCTuning(Arg->getValue()))
        return createStringError("unknown option '%s'", Arg->getValue());
      Flags.Foreign.emplace_back(Arg->getValue());
    } else if (Option.matches(OPT_INPUT)) {
      Flags.Inputs.emplace_back(Arg->getValue());
    } else if (Option.matches(OPT_x)) {
      Flags.Language = Arg->getValue();
    } else if (Option.matches(OPT_std_EQ)) {
      Flags.Standard = Arg->getValue();
    } else if (Option.matches(OPT_o)) {
      Flags.Output = Arg->getValue();
    } else if (Option.matches(OPT_cuda_path_EQ)) {
      Flags.CudaPath = absolutePath(Arg->getValue(), Directory);
    } else if (matchesAny(Option, {OPT_I, OPT_isystem})) {
      Flags.IncludeDirs.push_back(
          {realPath(Arg->getValue(), Directory), Option.matches(OPT_isystem)});
    } else if (matchesAny(Option, {OPT_D, OPT_U, OPT_include, OPT_imacros})) {
      Keep(Flags.Macros);
    } else if (affectsParsing(*Arg)) {
      Keep(Flags.Other);
      if (matchesAny(Option, {OPT_iquote, OPT_idirafter}))
        Flags.OtherDirs.push_back(realPath(Arg->getValue(), Directory));
    }
  }
  return Flags;
}

} // namespace cudaleak::project
