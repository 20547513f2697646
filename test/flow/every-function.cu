// No kind of host function goes unread.
// RUN: %verify %s -- -std=c++20

#include <coroutine>

struct Job {
  struct promise_type {
    Job get_return_object() { return {}; }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

Job losesAcrossASuspension() {
  void *Data;
  cudaMalloc(&Data, 8); // expect: unreleased-resource
  co_await std::suspend_never{};
}

Job returnsEarly(bool Done) {
  void *Data;
  cudaMalloc(&Data, 8); // expect: unreleased-resource
  if (Done)
    co_return;
  cudaFree(Data);
}

Job releasesAfterASuspension() {
  void *Data;
  cudaMalloc(&Data, 8);
  co_await std::suspend_never{};
  cudaFree(Data);
}

void jumpsPastTheRelease(int Step) {
  static void *const Steps[] = {&&release, &&done};
  void *Data;
  cudaMalloc(&Data, 8); // expect: unreleased-resource
  goto *Steps[Step];
release:
  cudaFree(Data);
done:;
}

void jumpsToARelease(int Step) {
  static void *const Steps[] = {&&clear, &&release};
  void *Data;
  cudaMalloc(&Data, 8);
  goto *Steps[Step];
clear:
  cudaMemset(Data, 0, 8);
release:
  cudaFree(Data);
}

auto AtNamespaceScope = [] {
  void *Data;
  cudaMalloc(&Data, 8); // expect: unreleased-resource
};

auto Generic = [](auto Size) {
  void *Data;
  cudaMalloc(&Data, Size); // expect: unreleased-resource
};
void callsGeneric() { Generic(8); }

#if defined(__NVCC__) && __CUDACC__ == 1 && defined(__CUDA_ARCH_LIST__)
void onlyForNvcc() {
  void *Data;
  cudaMalloc(&Data, 8); // expect: unreleased-resource
}
#endif
