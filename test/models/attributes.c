// Clang's handle and ownership attributes describe an API without a model.
// RUN: %verify %s

#include <stddef.h>

int slotOpen(int *slot __attribute__((acquire_handle("slot"))));
int slotWrite(int slot __attribute__((use_handle("slot"))));
void slotClose(int slot __attribute__((release_handle("slot"))));

void *poolGet(size_t size) __attribute__((ownership_returns(pool)));
void poolPut(void *block) __attribute__((ownership_takes(pool, 1)));
void poolKeep(int key, void *block) __attribute__((ownership_holds(pool, 2)));
void arenaPut(void *block) __attribute__((ownership_takes(arena, 1)));

int correctSlot(void) {
  int slot;
  if (slotOpen(&slot) != 0)
    return -1;
  int status = slotWrite(slot);
  slotClose(slot);
  return status;
}

void useOnlyBorrows(void) {
  int slot;
  if (slotOpen(&slot) != 0) // expect: unreleased-resource
    return;
  slotWrite(slot);
}

int lostOnError(void) {
  int slot;
  if (slotOpen(&slot) != 0) // expect: leak-on-error
    return -1;
  if (slotWrite(slot) != 0)
    return -1;
  slotClose(slot);
  return 0;
}

void usedAfterClose(int slot) {
  slotClose(slot);
  slotWrite(slot); // expect: use-after-release
}

void correctBlock(void) {
  char *block = poolGet(8);
  if (!block)
    return;
  block[0] = 0;
  poolPut(block);
}

void droppedBlock(void) {
  char *block = poolGet(8); // expect: unreleased-resource
  if (block)
    block[0] = 0;
}

void heldBlockStaysUsable(void) {
  char *block = poolGet(8);
  if (!block)
    return;
  poolKeep(1, block);
  block[0] = 0;
}

void putTwice(void) {
  void *block = poolGet(8);
  poolPut(block);
  poolPut(block); // expect: double-release
}

void otherModule(void) {
  void *block = poolGet(8);
  arenaPut(block); // expect: mismatched-release
}
