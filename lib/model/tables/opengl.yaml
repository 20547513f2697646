# Opt-in: the OpenGL objects and contexts that interop set-up creates.
version: 1

libraries:
  opengl:
    headers: [gl.h, glext.h, glcorearb.h, gl2.h, gl2ext.h, gl3.h, glew.h, glx.h, egl.h, eglext.h, glfw3.h]

resources:
  gl-buffer: {noun: OpenGL buffer}
  gl-texture: {noun: OpenGL texture}
  gl-framebuffer: {noun: OpenGL framebuffer}
  gl-renderbuffer: {noun: OpenGL renderbuffer}
  gl-vertex-array: {noun: OpenGL vertex array}
  gl-shader: {noun: OpenGL shader}
  gl-program: {noun: OpenGL program}
  glx-context: {noun: GLX context}
  egl-context: {noun: EGL context}
  egl-surface: {noun: EGL surface}
  egl-image: {noun: EGL image}
  # glfwTerminate destroys the windows that remain.
  glfw-window: {noun: GLFW window, traits: [optional]}

functions:
  gl.h:
    glGenTextures: acquire gl-texture arg1[arg0]
    glDeleteTextures: release gl-texture arg1[arg0]

  glext.h:
    glCreateTextures: acquire gl-texture arg2[arg1]
    glGenBuffers: acquire gl-buffer arg1[arg0]
    glCreateBuffers: acquire gl-buffer arg1[arg0]
    glDeleteBuffers: release gl-buffer arg1[arg0]
    glGenFramebuffers: acquire gl-framebuffer arg1[arg0]
    glCreateFramebuffers: acquire gl-framebuffer arg1[arg0]
    glDeleteFramebuffers: release gl-framebuffer arg1[arg0]
    glGenRenderbuffers: acquire gl-renderbuffer arg1[arg0]
    glCreateRenderbuffers: acquire gl-renderbuffer arg1[arg0]
    glDeleteRenderbuffers: release gl-renderbuffer arg1[arg0]
    glGenVertexArrays: acquire gl-vertex-array arg1[arg0]
    glCreateVertexArrays: acquire gl-vertex-array arg1[arg0]
    glDeleteVertexArrays: release gl-vertex-array arg1[arg0]
    glCreateShader: acquire gl-shader result
    glDeleteShader: release gl-shader arg0
    glCreateProgram: acquire gl-program result
    glDeleteProgram: release gl-program arg0

  glx.h:
    glXCreateContext: acquire glx-context result
    glXCreateNewContext: acquire glx-context result
    glXDestroyContext: release glx-context arg1

  egl.h:
    eglCreateContext: acquire egl-context result
    eglDestroyContext: release egl-context arg1
    eglCreateWindowSurface: acquire egl-surface result
    eglCreatePbufferSurface: acquire egl-surface result
    eglCreatePixmapSurface: acquire egl-surface result
    eglDestroySurface: release egl-surface arg1
    eglCreateImage: acquire egl-image result
    eglDestroyImage: release egl-image arg1

  glfw3.h:
    glfwCreateWindow: acquire glfw-window result
    glfwDestroyWindow: release glfw-window arg0
    glfwSetWindowUserPointer: take arg1
