// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Copies, fills and questions about memory. CUDA arrays hold no data, since
/// only a kernel could make use of it.

#include "runtime/preload/Process.h"
#include "runtime/simulator/StandIn.h"
#include <algorithm>
#include <cstring>
#include <mutex>
#include <sys/mman.h>
#include <unordered_map>

namespace cudaleak::runtime::simulator {
namespace {

/// An address as either API gives it.
struct Address {
  Address(const void *Pointer)
      : Bytes(static_cast<char *>(const_cast<void *>(Pointer))) {}
  Address(CUdeviceptr Integer) : Bytes(reinterpret_cast<char *>(Integer)) {}
  uint64_t value() const { return reinterpret_cast<uint64_t>(Bytes); }

  char *Bytes;
};

struct Shape {
  cudaChannelFormatDesc Format;
  cudaExtent Extent;
  unsigned Flags;
};

struct Arrays {
  std::mutex Lock;
  std::unordered_map<const void *, Shape> Shapes;
};

} // namespace

static constexpr size_t Granularity = 2 << 20;

static size_t pitchFor(size_t Width) {
  constexpr size_t Alignment = 512;
  return (Width + Alignment - 1) / Alignment * Alignment;
}

/// A range that starts in an allocation has to end there. Any other may be the
/// host's, unless it is near null, as after an allocation that failed.
static bool isValid(Address Start, size_t Pitch, size_t Width, size_t Height) {
  constexpr uint64_t LowestMapping = 1 << 16;
  std::optional<Allocation> In = allocationAt(Start.value());
  if (!In)
    return Start.value() >= LowestMapping;
  return Pitch * (Height - 1) + Width <= In->Start + In->Size - Start.value();
}

/// Runs in order with host functions. Under capture it would only add a node.
static int copy(Address To, size_t ToPitch, Address From, size_t FromPitch,
                size_t Width, size_t Height, const void *Stream = nullptr) {
  if (Width == 0 || Height == 0 || isCapturing(Stream))
    return cudaSuccess;
  if (!isValid(To, ToPitch, Width, Height) ||
      !isValid(From, FromPitch, Width, Height))
    return cudaErrorInvalidValue;
  finishWork();
  for (size_t Row = 0; Row < Height; ++Row)
    std::memmove(To.Bytes + Row * ToPitch, From.Bytes + Row * FromPitch, Width);
  return cudaSuccess;
}

template <typename T>
static int fill(Address To, size_t Pitch, T Value, size_t Count, size_t Height,
                const void *Stream = nullptr) {
  if (Count == 0 || Height == 0 || isCapturing(Stream))
    return cudaSuccess;
  if (!isValid(To, Pitch, Count * sizeof Value, Height))
    return cudaErrorInvalidValue;
  finishWork();
  for (size_t Row = 0; Row < Height; ++Row)
    std::fill_n(reinterpret_cast<T *>(To.Bytes + Row * Pitch), Count, Value);
  return cudaSuccess;
}

static int copy3D(const cudaMemcpy3DParms *P, const void *Stream = nullptr) {
  auto Slice = [](const cudaPitchedPtr &Ptr, const cudaPos &At, size_t Z) {
    return static_cast<char *>(Ptr.ptr) +
           ((At.z + Z) * Ptr.ysize + At.y) * Ptr.pitch + At.x;
  };
  for (size_t Z = 0; Z < P->extent.depth && !P->srcArray && !P->dstArray; ++Z)
    if (int Error = copy(Slice(P->dstPtr, P->dstPos, Z), P->dstPtr.pitch,
                         Slice(P->srcPtr, P->srcPos, Z), P->srcPtr.pitch,
                         P->extent.width, P->extent.height, Stream))
      return Error;
  return cudaSuccess;
}

static int copyDescribed(const CUDA_MEMCPY2D *P, const void *Stream = nullptr) {
  if (P->srcMemoryType == CU_MEMORYTYPE_ARRAY ||
      P->dstMemoryType == CU_MEMORYTYPE_ARRAY)
    return cudaSuccess;
  auto Start = [](CUmemorytype Type, Address Host, Address Device) {
    return (Type == CU_MEMORYTYPE_HOST ? Host : Device).Bytes;
  };
  return copy(Start(P->dstMemoryType, P->dstHost, P->dstDevice) +
                  P->dstY * P->dstPitch + P->dstXInBytes,
              P->dstPitch,
              Start(P->srcMemoryType, P->srcHost, P->srcDevice) +
                  P->srcY * P->srcPitch + P->srcXInBytes,
              P->srcPitch, P->WidthInBytes, P->Height, Stream);
}

static cudaPointerAttributes attributesOf(Address Pointer) {
  std::optional<Allocation> In = allocationAt(Pointer.value());
  if (!In)
    return {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr,
            Pointer.Bytes};
  std::string_view Kind = In->What ? In->What->Name : "";
  if (Kind.ends_with("pinned-memory"))
    return {cudaMemoryTypeHost, In->Device, Pointer.Bytes, Pointer.Bytes};
  if (Kind.ends_with("managed-memory"))
    return {cudaMemoryTypeManaged, In->Device, Pointer.Bytes, Pointer.Bytes};
  return {cudaMemoryTypeDevice, In->Device, Pointer.Bytes, nullptr};
}

static int getPointerAttribute(void *Out, CUpointer_attribute Which,
                               CUdeviceptr Pointer) {
  cudaPointerAttributes Is = attributesOf(Pointer);
  auto Give = [&](auto Value) {
    std::memcpy(Out, &Value, sizeof Value);
    return cudaSuccess;
  };
  if (Is.type == cudaMemoryTypeUnregistered)
    return cudaErrorInvalidValue;
  switch (Which) {
  case CU_POINTER_ATTRIBUTE_CONTEXT:
    return Give(currentContext());
  case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    return Give(Is.type == cudaMemoryTypeHost ? CU_MEMORYTYPE_HOST
                                              : CU_MEMORYTYPE_DEVICE);
  case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
  case CU_POINTER_ATTRIBUTE_HOST_POINTER:
    return Give(Pointer);
  case CU_POINTER_ATTRIBUTE_IS_MANAGED:
    return Give(int{Is.type == cudaMemoryTypeManaged});
  case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    return Give(Is.device);
  default:
    return refuse("that attribute of 'cuPointerGetAttribute'");
  }
}

static void setShape(const void *Array, const Shape &Given) {
  std::scoped_lock Guard(perProcess<Arrays>().Lock);
  perProcess<Arrays>().Shapes[Array] = Given;
}

static Shape shapeOf(const void *Array) {
  std::scoped_lock Guard(perProcess<Arrays>().Lock);
  return perProcess<Arrays>().Shapes[Array];
}

static std::vector<StandIn> transfers() {
  auto Copy = [](Address To, Address From, size_t Size, auto... Stream) {
    return copy(To, 0, From, 0, Size, 1, Stream...);
  };
  auto CopyOfKind = [](Address To, Address From, size_t Size, auto,
                       auto... Stream) {
    return copy(To, 0, From, 0, Size, 1, Stream...);
  };
  auto CopyPeer = [](Address To, auto, Address From, auto, size_t Size,
                     auto... Stream) {
    return copy(To, 0, From, 0, Size, 1, Stream...);
  };
  auto Copy2D = [](Address To, size_t ToPitch, Address From, size_t FromPitch,
                   size_t Width, size_t Height, auto, auto... Stream) {
    return copy(To, ToPitch, From, FromPitch, Width, Height, Stream...);
  };
  auto Copy3D = [](auto... All) { return copy3D(All...); };
  auto CopyDescribed = [](auto... All) { return copyDescribed(All...); };
  auto Fill = [](Address To, auto Value, size_t Count, auto... Stream) {
    return fill(To, 0, Value, Count, 1, Stream...);
  };
  auto FillBytes = [](Address To, char Value, size_t Count, auto... Stream) {
    return fill(To, 0, Value, Count, 1, Stream...);
  };
  auto FillBytes2D = [](Address To, size_t Pitch, char Value, auto... Rest) {
    return fill(To, Pitch, Value, Rest...);
  };
#define BOTH(Name, Body) STAND_IN(Name, Body), STAND_IN(Name##Async, Body)
  return {
      BOTH(cudaMemcpy, CopyOfKind),
      BOTH(cudaMemcpyPeer, CopyPeer),
      BOTH(cudaMemcpy2D, Copy2D),
      BOTH(cudaMemcpy3D, Copy3D),
      BOTH(cudaMemset, FillBytes),
      BOTH(cudaMemset2D, FillBytes2D),
      BOTH(cuMemcpy, Copy),
      BOTH(cuMemcpyPeer, CopyPeer),
      BOTH(cuMemcpyHtoD, Copy),
      BOTH(cuMemcpyDtoH, Copy),
      BOTH(cuMemcpyDtoD, Copy),
      BOTH(cuMemcpy2D, CopyDescribed),
      BOTH(cuMemsetD8, Fill),
      BOTH(cuMemsetD16, Fill),
      BOTH(cuMemsetD32, Fill),
      STAND_IN(cuMemcpy2DUnaligned, CopyDescribed),
  };
#undef BOTH
}

std::vector<StandIn> memoryStandIns() {
  auto Pitch = [](auto, size_t *Out, size_t Width, auto...) {
    put(Out, pitchFor(Width));
  };
  auto Wait = [](auto...) { finishWork(); };
  auto Info = [](size_t *Free, size_t *Total) {
    put(Free, DeviceBytes - usedBytes(currentDevice()));
    put(Total, DeviceBytes);
  };
  auto Same = [](auto *Out, void *Host, unsigned) { put(Out, Host); };
  auto Mapped = [](auto *Out, size_t *Size, auto) {
    static void *const Buffer = lend();
    put(Out, Buffer);
    put(Size, allocationAt(Address(Buffer).value())->Size);
  };
  auto Clear = [](auto *Handle, auto...) { *Handle = {}; };
  auto Export = [](void *Descriptor, auto...) {
    put(static_cast<int *>(Descriptor), memfd_create("cudaleak-export", 0));
  };
  // The policies of a pool are of type int, and its sizes have 64 bits.
  auto PoolAttribute = [](auto, auto Which, void *Out) {
    bool IsSize = int{Which} >= cudaMemPoolAttrReleaseThreshold;
    std::memset(Out, 0, IsSize ? sizeof(uint64_t) : sizeof(int));
  };
  auto GraphAttribute = [](auto, auto, void *Out) {
    put(static_cast<uint64_t *>(Out), 0);
  };

  std::vector<StandIn> All = transfers();
  All.insert(
      All.end(),
      {
          STAND_IN_AT(Before, cudaMallocPitch, Pitch),
          STAND_IN_AT(Before, cuMemAllocPitch, Pitch),
          STAND_IN_AT(Before, cudaMalloc3D,
                      [](cudaPitchedPtr *Out, cudaExtent Size) {
                        *Out = {nullptr, pitchFor(Size.width), Size.width,
                                Size.height};
                      }),
          STAND_IN_AT(Before, cuMemAlloc,
                      [](auto, size_t Size) {
                        return Size ? cudaSuccess : cudaErrorInvalidValue;
                      }),
          STAND_IN_AT(Before, cudaFree, Wait),
          STAND_IN_AT(Before, cudaFreeAsync, Wait),
          STAND_IN_AT(Before, cudaFreeHost, Wait),
          STAND_IN_AT(Before, cuMemFree, Wait),
          STAND_IN_AT(Before, cuMemFreeAsync, Wait),
          STAND_IN_AT(Before, cuMemFreeHost, Wait),
          STAND_IN(cudaMemGetInfo, Info),
          STAND_IN(cuMemGetInfo, Info),
          STAND_IN(cudaHostGetDevicePointer, Same),
          STAND_IN(cuMemHostGetDevicePointer, Same),
          STAND_IN(cudaGraphicsResourceGetMappedPointer, Mapped),
          STAND_IN(cuGraphicsResourceGetMappedPointer, Mapped),
          STAND_IN(
              cudaPointerGetAttributes,
              [](auto *Out, Address Pointer) { *Out = attributesOf(Pointer); }),
          STAND_IN(cuPointerGetAttribute,
                   [](auto... All) { return getPointerAttribute(All...); }),
          STAND_IN(cuMemGetAddressRange,
                   [](CUdeviceptr *Start, size_t *Size, CUdeviceptr Pointer) {
                     std::optional<Allocation> In = allocationAt(Pointer);
                     put(Start, In ? In->Start : 0);
                     put(Size, In ? In->Size : 0);
                     return In ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
                   }),

          STAND_IN(cudaMallocArray,
                   [](auto *Made, auto *Format, size_t Width, size_t Height,
                      unsigned Flags) {
                     setShape(*Made, {*Format, {Width, Height, 0}, Flags});
                   }),
          STAND_IN(
              cudaMalloc3DArray,
              [](auto *Made, auto *Format, cudaExtent Size, unsigned Flags) {
                setShape(*Made, {*Format, Size, Flags});
              }),
          STAND_IN(cudaArrayGetInfo,
                   [](auto *Format, auto *Size, unsigned *Flags, auto Array) {
                     put(Format, shapeOf(Array).Format);
                     put(Size, shapeOf(Array).Extent);
                     put(Flags, shapeOf(Array).Flags);
                   }),
          STAND_IN(cudaGetChannelDesc,
                   [](auto *Format, auto Array) {
                     put(Format, shapeOf(Array).Format);
                   }),

          // Shared memory is not shared: the importer gets some of its own.
          STAND_IN(cudaIpcGetMemHandle, Clear),
          STAND_IN(cudaIpcGetEventHandle, Clear),
          STAND_IN(cudaMemPoolExportPointer, Clear),
          STAND_IN(cuIpcGetMemHandle, Clear),
          STAND_IN(cuIpcGetEventHandle, Clear),
          STAND_IN(cuMemPoolExportPointer, Clear),
          STAND_IN(cudaMemPoolExportToShareableHandle, Export),
          STAND_IN(cuMemPoolExportToShareableHandle, Export),
          STAND_IN(cuMemExportToShareableHandle, Export),
          STAND_IN(cudaMemPoolGetAttribute, PoolAttribute),
          STAND_IN(cuMemPoolGetAttribute, PoolAttribute),
          STAND_IN(cudaMemPoolGetAccess,
                   Answer<cudaMemAccessFlagsProtReadWrite>),
          STAND_IN(cuMemPoolGetAccess, Answer<cudaMemAccessFlagsProtReadWrite>),
          STAND_IN(cudaDeviceGetGraphMemAttribute, GraphAttribute),
          STAND_IN(cuDeviceGetGraphMemAttribute, GraphAttribute),

          // Programs read the structure that it hands out.
          {"cufftXtMalloc",
           reinterpret_cast<void *>(+[] { return refuse("'cufftXtMalloc'"); }),
           StandIn::Instead},

          // A reservation is usable at once, so mapping has nothing to do.
          STAND_IN(cuMemGetAllocationGranularity, Answer<Granularity>),
          STAND_IN_AT(Instead, cuMemAddressReserve,
                      [](CUdeviceptr *Out, size_t Size, auto...) {
                        void *Start = mmap(
                            nullptr, Size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
                        put(Out, Start);
                        return Start == MAP_FAILED ? cudaErrorMemoryAllocation
                                                   : cudaSuccess;
                      }),
          STAND_IN_AT(Instead, cuMemAddressFree,
                      [](Address Start, size_t Size) {
                        madvise(Start.Bytes, Size, MADV_DONTNEED);
                      }),
      });
  return All;
}

} // namespace cudaleak::runtime::simulator
