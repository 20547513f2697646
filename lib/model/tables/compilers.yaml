# NVRTC, nvJitLink and libNVVM, which work without a device.
version: 1

libraries:
  nvrtc:
    headers: [nvrtc.h]
    status: [nvrtcResult]
  nvJitLink:
    headers: [nvJitLink.h]
    status: [nvJitLinkResult]
  nvvm:
    headers: [nvvm.h]
    status: [nvvmResult]

resources:
  nvrtc-program: {noun: NVRTC program}
  nvjitlink-linker: {noun: nvJitLink linker}
  nvvm-program: {noun: NVVM program}

functions:
  nvrtc.h:
    nvrtcCreateProgram: acquire nvrtc-program *arg0
    nvrtcDestroyProgram: release nvrtc-program *arg0
    nvrtcVersion: setup
    nvrtcGetErrorString: setup

  nvJitLink.h:
    nvJitLinkCreate: acquire nvjitlink-linker *arg0
    nvJitLinkDestroy: release nvjitlink-linker *arg0
    nvJitLinkVersion: setup

  nvvm.h:
    nvvmCreateProgram: acquire nvvm-program *arg0
    nvvmDestroyProgram: release nvvm-program *arg0
    nvvmVersion: setup
    nvvmGetErrorString: setup
