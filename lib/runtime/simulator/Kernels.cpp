// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Device code: its registration, its variables and its launches, which are
/// counted and not run.

#include "runtime/preload/Books.h"
#include "runtime/simulator/StandIn.h"
#include <cstring>

namespace cudaleak::runtime::simulator {
namespace {

/// Filled as the program loads, so the child of a fork needs it too.
struct Registry {
  std::mutex Lock;
  /// The host's shadow of a device variable serves as its storage.
  std::unordered_map<const void *, size_t> VariableSizes;
};

} // namespace

static Registry &registry() {
  static auto *const Immortal = new Registry;
  return *Immortal;
}

/// CUB and Thrust throw unless a kernel's PTX version is one that they were
/// compiled for. They put those in a namespace's name, as in CUB_300001_SM_750.
static constinit std::atomic<int> PtxVersion = 75;

static void registerFunction(void **, const char *, char *, const char *Name) {
  // In a mangled name, a namespace comes after its length.
  constexpr std::string_view Outer = "_ZN3cub", Marker = "_SM_";
  if (!std::string_view(Name).starts_with(Outer))
    return;
  char *Inner = nullptr;
  size_t Length = std::strtoul(Name + Outer.size(), &Inner, 10);
  std::string Namespace = std::string(Inner).substr(0, Length);
  if (size_t At = Namespace.find(Marker); At != std::string::npos)
    PtxVersion = std::strtol(&Namespace[At + Marker.size()], nullptr, 10) / 10;
}

static void **registerBinary() {
  static void *Handle;
  return &Handle;
}

static void registerVariable(void **, char *Shadow, char *, const char *, int,
                             size_t Size) {
  std::scoped_lock Guard(registry().Lock);
  registry().VariableSizes[Shadow] = Size;
}

static void registerManaged(void **Binary, void **Address, char *, const char *,
                            int, size_t Size) {
  *Address = lend(Size);
  registerVariable(Binary, static_cast<char *>(*Address), {}, {}, 0, Size);
}

static int sizeOfVariable(size_t *Size, const void *Symbol) {
  std::scoped_lock Guard(registry().Lock);
  auto It = registry().VariableSizes.find(Symbol);
  if (It == registry().VariableSizes.end())
    return cudaErrorInvalidSymbol;
  put(Size, It->second);
  return cudaSuccess;
}

template <bool IsWrite>
constexpr auto CopyVariable = [](auto *To, const void *From, size_t Bytes,
                                 size_t Offset, auto...) -> int {
  size_t Size = 0;
  if (int Error = sizeOfVariable(&Size, IsWrite ? To : From))
    return Error;
  if (Offset > Size || Bytes > Size - Offset)
    return cudaErrorInvalidValue;
  // The API takes a symbol as const, even to write to it.
  const void *Start = To;
  auto *Target = const_cast<char *>(static_cast<const char *>(Start));
  std::memmove(Target + (IsWrite ? Offset : 0),
               static_cast<const char *>(From) + (IsWrite ? 0 : Offset), Bytes);
  return cudaSuccess;
};

static int launch() {
  ++std::atomic_ref(books().header().SkippedKernels);
  return cudaSuccess;
}

static int getKernel(const void **Kernel, const void *Stub) {
  *Kernel = Stub;
  return cudaSuccess;
}

static int popConfiguration(dim3 *, dim3 *, size_t *Shared, void **Stream) {
  *Shared = 0;
  *Stream = nullptr;
  return cudaSuccess;
}

static char initModule() { return 1; }

static void getAttributes(cudaFuncAttributes *Out, const void *) {
  *Out = {};
  Out->maxThreadsPerBlock = 1024;
  Out->numRegs = 32;
  Out->maxDynamicSharedSizeBytes = 48 << 10;
  Out->ptxVersion = Out->binaryVersion = PtxVersion;
}

std::vector<StandIn> kernelStandIns() {
  auto Hook = [](std::string_view Symbol, auto *Code) {
    return StandIn{Symbol, reinterpret_cast<void *>(Code)};
  };
  auto Launch = [](auto...) { return launch(); };
  auto Attribute = [](int *Out, CUfunction_attribute Which, auto...) {
    put(Out, Which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0);
  };
  auto BlockSize = [](int *Grid, int *Block, auto...) {
    put(Grid, 32);
    put(Block, 256);
  };
  // Nothing reads the image, so a variable's true size is not known.
  auto Global = [](auto *Address, size_t *Size, auto...) {
    put(Address, lend());
    put(Size, sizeof(int));
  };
  return {
      Hook("__cudaRegisterFatBinary", registerBinary),
      Hook("__cudaRegisterFunction", registerFunction),
      Hook("__cudaRegisterVar", registerVariable),
      Hook("__cudaRegisterManagedVar", registerManaged),
      Hook("__cudaInitModule", initModule),
      Hook("__cudaGetKernel", getKernel),
      Hook("__cudaPopCallConfiguration", popConfiguration),
      Hook("__cudaLaunchKernel", launch),

      STAND_IN(cudaLaunchKernel, Launch),
      STAND_IN(cudaLaunchKernelExC, Launch),
      STAND_IN(cudaLaunchCooperativeKernel, Launch),
      STAND_IN(cudaGraphLaunch, Launch),
      STAND_IN(cuLaunchKernel, Launch),
      STAND_IN(cuLaunchKernelEx, Launch),
      STAND_IN(cuLaunchCooperativeKernel, Launch),
      STAND_IN(cuGraphLaunch, Launch),

      STAND_IN(cudaMemcpyToSymbol, CopyVariable<true>),
      STAND_IN(cudaMemcpyToSymbolAsync, CopyVariable<true>),
      STAND_IN(cudaMemcpyFromSymbol, CopyVariable<false>),
      STAND_IN(cudaMemcpyFromSymbolAsync, CopyVariable<false>),
      STAND_IN(cudaGetSymbolSize,
               [](auto... All) { return sizeOfVariable(All...); }),
      STAND_IN(cudaGetSymbolAddress,
               [](void **Out, const void *Symbol) {
                 put(Out, Symbol);
                 return sizeOfVariable(nullptr, Symbol);
               }),
      STAND_IN(cuModuleGetGlobal, Global),
      STAND_IN(cuLibraryGetGlobal, Global),
      STAND_IN(cuLibraryGetManaged, Global),
      STAND_IN(cudaLibraryGetGlobal, Global),
      STAND_IN(cudaLibraryGetManaged, Global),

      STAND_IN(cudaFuncGetAttributes,
               [](auto... All) { getAttributes(All...); }),
      STAND_IN(cuFuncGetAttribute, Attribute),
      STAND_IN(cuKernelGetAttribute, Attribute),
      STAND_IN(cudaOccupancyMaxActiveBlocksPerMultiprocessor, Answer<2>),
      STAND_IN(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
               Answer<2>),
      STAND_IN(cudaOccupancyAvailableDynamicSMemPerBlock, Answer<48 << 10>),
      STAND_IN(cudaOccupancyMaxActiveClusters, Answer<2>),
      STAND_IN(cudaOccupancyMaxPotentialClusterSize, Answer<8>),
      STAND_IN(cuOccupancyMaxActiveBlocksPerMultiprocessor, Answer<2>),
      STAND_IN(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, Answer<2>),
      STAND_IN(cuOccupancyMaxPotentialBlockSize, BlockSize),
      STAND_IN(cuOccupancyMaxPotentialBlockSizeWithFlags, BlockSize),

      STAND_IN(cuLinkAddData, Succeed),
      STAND_IN(cuLinkAddFile, Succeed),
      STAND_IN(cuLinkComplete,
               [](auto, void **Image, size_t *Size) {
                 put(Image, "");
                 put(Size, 1);
               }),
  };
}

} // namespace cudaleak::runtime::simulator
