// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Tests the reading of nvcc's, GCC's and Clang's command lines.

#include "project/commands/Nvcc.h"
#include "project/commands/Translate.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "gmock/gmock.h"

using namespace cudaleak::project;
using namespace testing;
using llvm::StringRef;

namespace {

/// The host arguments joined by '|', or the error.
std::string host(const std::vector<std::string> &Args) {
  auto Result = readNvcc(Args, "/");
  return Result ? llvm::join(Result->Host, "|") : toString(Result.takeError());
}

CompileCommand command(StringRef Line, StringRef File) {
  return {"/", File, splitWords(Line), ""};
}

HostFlags flags(StringRef Line, StringRef File = "a.cpp") {
  return cantFail(readCommand(command(Line, File)));
}

std::string nvccHelp() {
  llvm::SmallString<128> File;
  EXPECT_FALSE(llvm::sys::fs::createTemporaryFile("nvcc", "txt", File));
  llvm::sys::ExecuteAndWait(CUDALEAK_NVCC, {"nvcc", "--help"}, std::nullopt,
                            {std::nullopt, File.str(), std::nullopt});
  std::string Text = (*llvm::MemoryBuffer::getFile(File))->getBuffer().str();
  EXPECT_FALSE(llvm::sys::fs::remove(File));
  return Text;
}

TEST(Nvcc, KnowsEveryOptionInItsHelp) {
  const llvm::Regex Heading(R"(^(--[^ ]+) *([^ (]*).* \(?(-[^ )]+)\)? *$)");
  std::string Help = nvccHelp();
  unsigned Count = 0;
  for (StringRef Line : llvm::split(Help, '\n')) {
    llvm::SmallVector<StringRef> Parts;
    if (!Heading.match(Line, &Parts) || Parts[1] == "--options-file")
      continue;
    ++Count;
    for (StringRef Name : {Parts[1], Parts[3]}) {
      SCOPED_TRACE(Name.str());
      std::vector<std::string> Args{Name.str(), "next"};
      if (!Parts[2].empty())
        Args.insert(Args.begin() + 1, "value");
      std::vector<std::string> Host = cantFail(readNvcc(Args, "/")).Host;
      EXPECT_THAT(Host, Contains("next"));
      // Only the options that GCC spells alike come out as they went in.
      if (!llvm::is_contained({"-D", "-U", "-I", "-isystem", "-include"}, Name))
        EXPECT_THAT(Host, Not(Contains(Name.str())));
    }
  }
  EXPECT_GT(Count, 100U);
}

TEST(Nvcc, Spellings) {
  for (const auto &Args :
       std::vector<std::vector<std::string>>{{"-Ia"},
                                             {"-I=a"},
                                             {"-I", "a"},
                                             {"--include-path=a"},
                                             {"--include-path", "a"}})
    EXPECT_EQ(host(Args), "-I|a");
  EXPECT_EQ(host({"-lineinfo", "-lm", "-O3", "-m64", "-t4", "-g", "a.cu"}),
            "a.cu");
  EXPECT_EQ(host({"-march=native", "-Wall"}), "-march=native|-Wall");
  EXPECT_EQ(host({"-rdc=false", "-default-stream", "legacy"}), "");
  EXPECT_EQ(host({"-Werror", "-DA"}), "-D|A");
  EXPECT_EQ(host({"-arch"}), "option '-arch' needs a value");
}

TEST(Nvcc, Lists) {
  EXPECT_EQ(host({"-DA=1,B=2"}), "-D|A=1|-D|B=2");
  EXPECT_EQ(host({R"(-DA=1\,2)"}), "-D|A=1,2");
  EXPECT_EQ(host({R"(-DA="x,y")"}), R"(-D|A="x,y")");
  EXPECT_EQ(host({"-DF(a,b)=a"}), "-D|F(a,b)=a");
  EXPECT_EQ(host({"-Xcompiler", "-fPIC -fopenmp,-g"}), "-fPIC|-fopenmp|-g");
  EXPECT_EQ(host({R"(-Xcompiler="-DX=a b",-g)"}), "-DX=a b|-g");
}

TEST(Command, Language) {
  EXPECT_EQ(flags("cc -c a.c", "a.c").Language, "c");
  EXPECT_EQ(flags("g++-12 -c a.c", "a.c").Language, "c++");
  EXPECT_EQ(flags("nvcc -c a.cpp").Language, "c++");
  EXPECT_EQ(flags("nvcc -ccbin g++ -x cu -c a.cpp").Language, "cuda");
  EXPECT_EQ(flags("c++ -x c++-header a.h", "a.h").Language, "c++");
  EXPECT_EQ(flags("c++ a.h", "a.h").Language, "cuda");
}

TEST(Command, LanguageOptionInEachSpelling) {
  for (StringRef Line : {"nvcc -x cu", "nvcc -x=cu", "nvcc --x cu",
                         "nvcc --x=cu", "clang++ -xcuda", "nvc++ -cuda"})
    EXPECT_EQ(flags(Line, "a.gpu").Language, "cuda") << Line.str();
}

TEST(Command, WhatCannotBeReadIsRefused) {
  auto Problem = [](StringRef Line, StringRef File) {
    return toString(readCommand(command(Line, File)).takeError());
  };
  EXPECT_THAT(Problem("hipcc", "a.cpp"), HasSubstr("HIP"));
  EXPECT_THAT(Problem("amdclang++ -x hip", "a.cpp"), HasSubstr("HIP"));
  EXPECT_THAT(Problem("c++", "a.hip"), HasSubstr("HIP"));
  EXPECT_THAT(Problem("gfortran", "a.F90"), HasSubstr("Fortran"));
  EXPECT_THAT(Problem("clang -x objective-c++", "a.cpp"),
              HasSubstr("objective-c++"));
  EXPECT_THAT(Problem("ccache cl.exe -DA", "a.cpp"), HasSubstr("MSVC"));
  EXPECT_THAT(Problem("nvcc -Xcompiler /DA", "a.cu"), HasSubstr("'/DA'"));
  EXPECT_EQ(Problem("g++ /gone/a.cpp", "/gone/a.cpp"), "");
}

TEST(Command, CrossCompilers) {
  EXPECT_THAT(flags("/opt/bin/riscv64-linux-gnu-g++-12").Other,
              ElementsAre("--target=riscv64-unknown-linux-gnu"));
  EXPECT_THAT(flags("nvcc -ccbin riscv64-linux-gnu-g++", "a.cu").Other,
              ElementsAre("--target=riscv64-unknown-linux-gnu"));
  EXPECT_THAT(flags("g++-12").Other, IsEmpty());
}

TEST(Command, OtherCompilersOptions) {
  const HostFlags Hpc = flags(
      "nvc++ -fast -Mvect=simd -gpu=cc80 -tp zen3 --c++20 -mp=gpu -MD -DA");
  EXPECT_THAT(Hpc.Macros, ElementsAre("-D", "A"));
  EXPECT_THAT(Hpc.Other, ElementsAre("-fopenmp"));
  EXPECT_EQ(Hpc.Standard, "c++20");
  const HostFlags Bazel =
      flags("wrapper -x cuda -nvcc_options=ftz=true "
            "-nvcc_options expt-relaxed-constexpr --cuda_log");
  EXPECT_THAT(Bazel.Macros, ElementsAre("-D", "__CUDACC_RELAXED_CONSTEXPR__"));
  EXPECT_TRUE(Bazel.IsNvcc);
  EXPECT_FALSE(flags("clang++", "a.cu").IsNvcc);
}

TEST(Command, IsSplitAsByAShell) {
  EXPECT_THAT(splitWords(R"(a\ b '\\"' "\\\n\"" '' x'y'"z")"),
              ElementsAre("a b", R"(\\")", R"(\\n")", "", "xyz"));
}

TEST(Nvcc, Architectures) {
  EXPECT_THAT(cantFail(readNvcc({"-arch=sm_90a", "-gencode",
                                 "code=sm_86,arch=compute_80"},
                                "/"))
                  .Architectures,
              ElementsAre(800, 900));
}

TEST(Command, Launchers) {
  for (StringRef Launcher : {"ccache", "sccache", "cmake -E env CC=nvcc"})
    EXPECT_THAT(flags((Launcher + " /opt/bin/nvcc -DA,B").str()).Macros,
                ElementsAre("-D", "A", "-D", "B"));
  EXPECT_THAT(flags("distcc g++ -DA=1,2").Macros, ElementsAre("-D", "A=1,2"));
}

TEST(Command, KeepsOnlyWhatAffectsParsing) {
  HostFlags Read = flags(
      "g++ -O2 -g3 -flto=auto -fno-gnu-unique -MD -MF a.d -Wp,-MMD,b.d -Werror "
      "-Werror=all -save-temps -fplugin=p.so -Xclang -load -Xclang p.so -Wall "
      "-Xclang -include-pch -Xclang a.pch -Xclang -include -Xclang a.h "
      "-Wp,-DA -fopenmp -mavx2 -iquote q -o a.o");
  EXPECT_THAT(Read.Other,
              ElementsAre("-Wall", "-fopenmp", "-mavx2", "-iquote", "q"));
  EXPECT_THAT(Read.Macros, ElementsAre("-include", "a.h", "-D", "A"));
}

TEST(Command, TranslatingTwiceChangesNothing) {
  Translator Commands;
  CompileCommand Once = cantFail(
      Commands.translate(command(CUDALEAK_NVCC " -arch=sm_80 a.cu", "a.cu")));
  EXPECT_THAT(Once.CommandLine, Contains("--cuda-host-only"));
  EXPECT_EQ(cantFail(Commands.translate(Once)), Once);
}

} // namespace
