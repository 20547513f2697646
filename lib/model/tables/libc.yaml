# Opt-in: the heap, streams, file descriptors, sockets and mappings of C and POSIX.
version: 1

libraries:
  libc:
    headers: [stdlib.h, malloc.h, stdio.h, string.h, strings.h, unistd.h, fcntl.h, socket.h, mman.h,
              mman-shared.h, stat.h, dirent.h, ioctl.h, epoll.h, eventfd.h, uio.h, poll.h]

resources:
  heap-memory: {}
  file: {}
  pipe: {noun: process pipe}
  directory: {noun: directory stream}
  file-descriptor: {empty: -1}
  mapping: {noun: mapped memory, empty: -1}

functions:
  stdlib.h:
    malloc: acquire heap-memory result bytes arg0
    calloc: acquire heap-memory result bytes arg0 arg1
    aligned_alloc: acquire heap-memory result bytes arg1
    posix_memalign: acquire heap-memory *arg0 bytes arg2
    # The old block is released only on success, so its fate is left open.
    realloc: take arg0, acquire heap-memory result bytes arg1
    reallocarray: take arg0, acquire heap-memory result bytes arg1 arg2
    free: release heap-memory arg0
    mkstemp: acquire file-descriptor result
    putenv: take arg0
    realpath: take arg1
    on_exit: take arg1

  malloc.h:
    memalign: acquire heap-memory result bytes arg1

  string.h:
    strdup: acquire heap-memory result
    strndup: acquire heap-memory result
    strcpy: returns arg0
    strncpy: returns arg0
    strcat: returns arg0
    strncat: returns arg0

  stdio.h:
    fopen: acquire file result
    fopen64: acquire file result
    tmpfile: acquire file result
    fmemopen: take arg0, acquire file result
    fdopen: take arg0, acquire file result
    fclose: release file arg0
    freopen: returns arg2
    popen: acquire pipe result
    pclose: release pipe arg0
    asprintf: take arg0
    getline: take arg0
    getdelim: take arg0
    setbuf: take arg1
    setvbuf: take arg1

  dirent.h:
    opendir: acquire directory result
    fdopendir: take arg0, acquire directory result
    closedir: release directory arg0

  fcntl.h:
    open: acquire file-descriptor result
    open64: acquire file-descriptor result
    openat: acquire file-descriptor result
    creat: acquire file-descriptor result

  unistd.h:
    dup: acquire file-descriptor result
    getcwd: take arg0
    close: release file-descriptor arg0

  socket.h:
    socket: acquire file-descriptor result
    accept: acquire file-descriptor result
    accept4: acquire file-descriptor result

  epoll.h:
    epoll_create: acquire file-descriptor result
    epoll_create1: acquire file-descriptor result
    epoll_ctl: take arg3

  eventfd.h:
    eventfd: acquire file-descriptor result

  mman.h:
    shm_open: acquire file-descriptor result
    # With MAP_FIXED it replaces a part of a range that has its own munmap.
    mmap: acquire mapping result bytes arg1 unless arg3 & 0x10
    mmap64: acquire mapping result bytes arg1 unless arg3 & 0x10
    mremap: take arg0, acquire mapping result bytes arg2
    munmap: release mapping arg0

  mman-shared.h:
    memfd_create: acquire file-descriptor result
