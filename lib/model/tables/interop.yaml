# Interoperability with OpenGL, EGL and VDPAU, in the runtime and driver APIs.
version: 1

resources:
  gl-buffer-registration: {noun: OpenGL buffer registration}
  gl-buffer-mapping: {noun: OpenGL buffer mapping, kind: scope}
  egl-consumer: {noun: EGLStream consumer connection}
  egl-producer: {noun: EGLStream producer connection}
  egl-frame: {noun: EGLStream frame, kind: scope, traits: [optional]}

functions:
  cuda_gl_interop.h:
    cudaGraphicsGLRegisterBuffer: acquire graphics-resource *arg0
    cudaGraphicsGLRegisterImage: acquire graphics-resource *arg0
    cudaGLRegisterBufferObject: acquire gl-buffer-registration arg0
    cudaGLUnregisterBufferObject: release gl-buffer-registration arg0
    cudaGLMapBufferObject: activate gl-buffer-mapping arg1
    cudaGLMapBufferObjectAsync: activate gl-buffer-mapping arg1
    cudaGLUnmapBufferObject: undo gl-buffer-mapping arg0
    cudaGLUnmapBufferObjectAsync: undo gl-buffer-mapping arg0

  cuda_egl_interop.h:
    cudaGraphicsEGLRegisterImage: acquire graphics-resource *arg0
    cudaEventCreateFromEGLSync: acquire event *arg0
    cudaEGLStreamConsumerConnect: acquire egl-consumer *arg0
    cudaEGLStreamConsumerConnectWithFlags: acquire egl-consumer *arg0
    cudaEGLStreamConsumerDisconnect: release egl-consumer *arg0
    cudaEGLStreamProducerConnect: acquire egl-producer *arg0
    cudaEGLStreamProducerDisconnect: release egl-producer *arg0
    cudaEGLStreamConsumerAcquireFrame: activate egl-frame
    cudaEGLStreamConsumerReleaseFrame: undo egl-frame

  cuda_vdpau_interop.h:
    cudaGraphicsVDPAURegisterVideoSurface: acquire graphics-resource *arg0
    cudaGraphicsVDPAURegisterOutputSurface: acquire graphics-resource *arg0

  cudaGL.h:
    cuGraphicsGLRegisterBuffer: acquire driver-graphics-resource *arg0, needs-context
    cuGraphicsGLRegisterImage: acquire driver-graphics-resource *arg0, needs-context
    cuGLRegisterBufferObject: acquire gl-buffer-registration arg0
    cuGLUnregisterBufferObject: release gl-buffer-registration arg0
    cuGLMapBufferObject: activate gl-buffer-mapping arg2
    cuGLMapBufferObjectAsync: activate gl-buffer-mapping arg2
    cuGLUnmapBufferObject: undo gl-buffer-mapping arg0
    cuGLUnmapBufferObjectAsync: undo gl-buffer-mapping arg0
    cuGLCtxCreate: acquire context *arg0, activate context-stack, setup

  cudaEGL.h:
    cuGraphicsEGLRegisterImage: acquire driver-graphics-resource *arg0, needs-context
    cuEventCreateFromEGLSync: acquire driver-event *arg0
    cuEGLStreamConsumerConnect: acquire egl-consumer *arg0
    cuEGLStreamConsumerConnectWithFlags: acquire egl-consumer *arg0
    cuEGLStreamConsumerDisconnect: release egl-consumer *arg0
    cuEGLStreamProducerConnect: acquire egl-producer *arg0
    cuEGLStreamProducerDisconnect: release egl-producer *arg0
    cuEGLStreamConsumerAcquireFrame: activate egl-frame
    cuEGLStreamConsumerReleaseFrame: undo egl-frame

  cudaVDPAU.h:
    cuGraphicsVDPAURegisterVideoSurface: acquire driver-graphics-resource *arg0, needs-context
    cuGraphicsVDPAURegisterOutputSurface: acquire driver-graphics-resource *arg0, needs-context
    cuVDPAUCtxCreate: acquire context *arg0, activate context-stack, setup
