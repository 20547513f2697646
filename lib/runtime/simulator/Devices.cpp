// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What a simulated device says of itself. Its limits are those of a device of
/// compute capability 9.0.

#include "runtime/simulator/Simulator.h"
#include "runtime/simulator/StandIn.h"
#include <cstdio>
#include <cstring>

namespace cudaleak::runtime::simulator {

static constexpr char DeviceName[] = "cudaleak simulator";

/// Calls \p Visit with each attribute, its field in cudaDeviceProp if it has
/// one, and its value. The two APIs number attributes alike.
template <typename Visitor>
static void describeDevice(cudaDeviceProp &P, int Device, Visitor Visit) {
  int None = 0;
  Visit(cudaDevAttrComputeCapabilityMajor, P.major, 9);
  Visit(cudaDevAttrMultiProcessorCount, P.multiProcessorCount, 16);
  Visit(cudaDevAttrWarpSize, P.warpSize, 32);
  Visit(cudaDevAttrMaxThreadsPerBlock, P.maxThreadsPerBlock, 1024);
  Visit(cudaDevAttrMaxBlockDimX, P.maxThreadsDim[0], 1024);
  Visit(cudaDevAttrMaxBlockDimY, P.maxThreadsDim[1], 1024);
  Visit(cudaDevAttrMaxBlockDimZ, P.maxThreadsDim[2], 64);
  Visit(cudaDevAttrMaxGridDimX, P.maxGridSize[0], INT32_MAX);
  Visit(cudaDevAttrMaxGridDimY, P.maxGridSize[1], 65535);
  Visit(cudaDevAttrMaxGridDimZ, P.maxGridSize[2], 65535);
  Visit(cudaDevAttrMaxThreadsPerMultiProcessor, P.maxThreadsPerMultiProcessor,
        2048);
  Visit(cudaDevAttrMaxBlocksPerMultiprocessor, P.maxBlocksPerMultiProcessor,
        32);
  Visit(cudaDevAttrMaxRegistersPerBlock, P.regsPerBlock, 65536);
  Visit(cudaDevAttrMaxRegistersPerMultiprocessor, P.regsPerMultiprocessor,
        65536);
  Visit(cudaDevAttrMaxSharedMemoryPerBlock, P.sharedMemPerBlock, 48 << 10);
  Visit(cudaDevAttrMaxSharedMemoryPerBlockOptin, P.sharedMemPerBlockOptin,
        227 << 10);
  Visit(cudaDevAttrMaxSharedMemoryPerMultiprocessor,
        P.sharedMemPerMultiprocessor, 228 << 10);
  Visit(cudaDevAttrTotalConstantMemory, P.totalConstMem, 64 << 10);
  Visit(cudaDevAttrL2CacheSize, P.l2CacheSize, 50 << 20);
  Visit(cudaDevAttrMaxPersistingL2CacheSize, P.persistingL2CacheMaxSize,
        30 << 20);
  Visit(cudaDevAttrMaxAccessPolicyWindowSize, P.accessPolicyMaxWindowSize,
        128 << 20);
  Visit(cudaDevAttrGlobalMemoryBusWidth, P.memoryBusWidth, 5120);
  Visit(cudaDevAttrMaxPitch, P.memPitch, INT32_MAX);
  Visit(cudaDevAttrTextureAlignment, P.textureAlignment, 512);
  Visit(cudaDevAttrTexturePitchAlignment, P.texturePitchAlignment, 32);
  Visit(cudaDevAttrSurfaceAlignment, P.surfaceAlignment, 512);
  Visit(cudaDevAttrMaxTexture1DWidth, P.maxTexture1D, 131072);
  Visit(cudaDevAttrMaxTexture2DWidth, P.maxTexture2D[0], 131072);
  Visit(cudaDevAttrMaxTexture2DHeight, P.maxTexture2D[1], 65536);
  Visit(cudaDevAttrMaxTexture3DWidth, P.maxTexture3D[0], 16384);
  Visit(cudaDevAttrMaxTexture3DHeight, P.maxTexture3D[1], 16384);
  Visit(cudaDevAttrMaxTexture3DDepth, P.maxTexture3D[2], 16384);
  Visit(cudaDevAttrAsyncEngineCount, P.asyncEngineCount, 3);
  Visit(cudaDevAttrPciBusId, P.pciBusID, Device + 1);
  Visit(cudaDevAttrClockRate, None, 1'980'000);
  Visit(cudaDevAttrMemoryClockRate, None, 2'619'000);
  Visit(cudaDevAttrSingleToDoublePrecisionPerfRatio, None, 2);
  Visit(cudaDevAttrMemoryPoolSupportedHandleTypes,
        P.memoryPoolSupportedHandleTypes, cudaMemHandleTypePosixFileDescriptor);

  Visit(cudaDevAttrCanMapHostMemory, P.canMapHostMemory, true);
  Visit(cudaDevAttrClusterLaunch, P.clusterLaunch, true);
  Visit(cudaDevAttrComputePreemptionSupported, P.computePreemptionSupported,
        true);
  Visit(cudaDevAttrConcurrentKernels, P.concurrentKernels, true);
  Visit(cudaDevAttrConcurrentManagedAccess, P.concurrentManagedAccess, true);
  Visit(cudaDevAttrCooperativeLaunch, P.cooperativeLaunch, true);
  Visit(cudaDevAttrGpuOverlap, None, true);
  Visit(cudaDevAttrHostRegisterSupported, P.hostRegisterSupported, true);
  Visit(cudaDevAttrIpcEventSupport, P.ipcEventSupported, true);
  Visit(cudaDevAttrManagedMemory, P.managedMemory, true);
  Visit(cudaDevAttrMemoryPoolsSupported, P.memoryPoolsSupported, true);
  Visit(cudaDevAttrStreamPrioritiesSupported, P.streamPrioritiesSupported,
        true);
  Visit(cudaDevAttrUnifiedAddressing, P.unifiedAddressing, true);
  Visit(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, None, true);
  Visit(CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, None,
        true);
}

static int checkDevice(int Device) {
  return isDevice(Device) ? cudaSuccess : cudaErrorInvalidDevice;
}

static int getAttribute(int *Out, int Wanted, int Device) {
  cudaDeviceProp Unused;
  put(Out, 0);
  describeDevice(Unused, Device, [&](int Attribute, auto &, int Value) {
    if (Attribute == Wanted)
      put(Out, Value);
  });
  return checkDevice(Device);
}

static int getUuid(CUuuid *Out, int Device) {
  *Out = {{static_cast<char>(Device + 1)}};
  return checkDevice(Device);
}

static int getProperties(cudaDeviceProp *Out, int Device) {
  *Out = {};
  describeDevice(*Out, Device,
                 [](int, auto &Field, int Value) { Field = Value; });
  std::memcpy(Out->name, DeviceName, sizeof DeviceName);
  Out->totalGlobalMem = DeviceBytes;
  return getUuid(&Out->uuid, Device);
}

std::vector<StandIn> deviceStandIns() {
  auto Count = [](int *Out) { put(Out, simulatedDevices()); };
  auto Attribute = [](auto... All) { return getAttribute(All...); };
  auto CanAccess = [](int *Out, int From, int To) { put(Out, From != To); };
  auto BusId = [](char *Out, int Size, int Device) {
    std::snprintf(Out, Size, "0000:%02x:00.0", Device + 1);
  };
  auto Priorities = [](int *Least, int *Greatest) {
    put(Least, 0);
    put(Greatest, -5);
  };
  return {
      STAND_IN(cuDriverGetVersion, Answer<CUDA_VERSION>),
      STAND_IN(cudaDriverGetVersion, Answer<CUDA_VERSION>),
      STAND_IN(cudaRuntimeGetVersion, Answer<CUDART_VERSION>),
      STAND_IN(cudaGetDeviceCount, Count),
      STAND_IN(cuDeviceGetCount, Count),
      STAND_IN(cudaChooseDevice, Answer<0>),
      STAND_IN(cuDeviceGet,
               [](CUdevice *Out, int Ordinal) {
                 put(Out, Ordinal);
                 return checkDevice(Ordinal);
               }),
      STAND_IN(cudaGetDeviceProperties,
               [](auto... All) { return getProperties(All...); }),
      STAND_IN(cudaDeviceGetAttribute, Attribute),
      STAND_IN(cuDeviceGetAttribute, Attribute),
      STAND_IN(cuDeviceGetUuid, [](auto... All) { return getUuid(All...); }),
      STAND_IN(cuDeviceGetName,
               [](char *Out, int Size, int) {
                 std::snprintf(Out, Size, DeviceName);
               }),
      STAND_IN(cuDeviceTotalMem, Answer<DeviceBytes>),
      STAND_IN(cuDeviceComputeCapability,
               [](int *Major, int *Minor, int Device) {
                 getAttribute(Major, cudaDevAttrComputeCapabilityMajor, Device);
                 getAttribute(Minor, cudaDevAttrComputeCapabilityMinor, Device);
               }),
      STAND_IN(cudaDeviceGetPCIBusId, BusId),
      STAND_IN(cuDeviceGetPCIBusId, BusId),
      STAND_IN(cudaDeviceCanAccessPeer, CanAccess),
      STAND_IN(cuDeviceCanAccessPeer, CanAccess),
      STAND_IN(cudaDeviceGetP2PAttribute, Answer<1>),
      STAND_IN(cuDeviceGetP2PAttribute, Answer<1>),
      STAND_IN(cudaDeviceGetStreamPriorityRange, Priorities),
      STAND_IN(cuCtxGetStreamPriorityRange, Priorities),
      STAND_IN(cudaDeviceGetLimit, Answer<1024>),
      STAND_IN(cuCtxGetLimit, Answer<1024>),
      STAND_IN(cudaDeviceGetCacheConfig, Answer<0>),
      STAND_IN(cuCtxGetCacheConfig, Answer<0>),
      STAND_IN(cudaGetDeviceFlags, Answer<0>),
      STAND_IN(cudaSetValidDevices, Succeed),
  };
}

} // namespace cudaleak::runtime::simulator
