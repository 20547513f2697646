// RUN: %check_command
// RUN: %check_plugin

#include "Inputs/support.h"
#include <memory>

struct Node : NoCopy {
  void *data;
  std::shared_ptr<Node> next;
  std::weak_ptr<Node> parent;
  Node() { MUST(cudaMalloc(&data, 8)); }
  ~Node() { cudaFree(data); }
};

void ring() {
  auto first = std::make_shared<Node>();
  auto second = std::make_shared<Node>();
  first->next = second;
  second->next = first;
}
// CHECK: [[@LINE-2]]:16: warning: this closes a cycle of shared pointers through 'next', which keeps device memory alive [cudaleak-ownership-cycle]
// CHECK: [[@LINE-6]]:16: note: through 'make_shared'
// CHECK: [[@LINE-12]]:12: note: 'cudaMalloc' acquires it here
// CHECK: [[@LINE-6]]:15: note: a reference to it is kept here
// CHECK: [[@LINE-6]]:16: note: make one link a 'std::weak_ptr', or reset one when the work is done

void correct() {
  auto first = std::make_shared<Node>();
  auto second = std::make_shared<Node>();
  first->next = second;
  second->parent = first;
}

void brokenLater() {
  auto node = std::make_shared<Node>();
  node->next = node;
  node->next.reset();
}
