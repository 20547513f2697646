// The C library is tracked only on request.
// RUN: cudaleak check %s --
// RUN: %verify --model=libc %s

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

size_t heap(const char *text) {
  char *copy = strdup(text); // expect: unreleased-resource
  return copy ? strlen(copy) : 0;
}

int grows(void) {
  char *small = malloc(8);
  if (!small)
    return -1;
  char *large = realloc(small, 16);
  if (!large) {
    free(small);
    return -1;
  }
  free(large);
  return 0;
}

int stream(const char *path) {
  FILE *file = fopen(path, "r"); // expect: leak-on-error
  if (!file)
    return -1;
  char *line = malloc(80);
  if (!line)
    return -1;
  fgets(line, 80, file);
  free(line);
  fclose(file);
  return 0;
}

void wrongClose(const char *command) {
  FILE *output = popen(command, "r");
  if (output)
    fclose(output); // expect: mismatched-release
}

int descriptorHandedToStream(const char *path) {
  int fd = open(path, O_RDONLY);
  if (fd < 0)
    return -1;
  FILE *file = fdopen(fd, "r");
  if (!file)
    return close(fd);
  return fclose(file);
}

int connects(const struct sockaddr *to, socklen_t size) {
  int fd = socket(AF_INET, SOCK_STREAM, 0); // expect: leak-on-error
  if (fd == -1)
    return -1;
  if (connect(fd, to, size) != 0)
    return -1;
  return fd;
}

void closedTwice(int fd) {
  close(fd);
  close(fd); // expect: double-release
}

int mapped(int fd) {
  char *bytes = mmap(NULL, 8, PROT_READ, MAP_PRIVATE, fd, 0);
  if (bytes == MAP_FAILED)
    return -1;
  int first = bytes[0];
  munmap(bytes, 8);
  return first;
}

int leftMapped(int fd) {
  char *bytes = mmap(NULL, 8, PROT_READ, MAP_PRIVATE, fd, 0); // expect: unreleased-resource
  return bytes == MAP_FAILED ? -1 : bytes[0];
}
