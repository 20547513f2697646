// Smart pointers, containers, function objects and threads.
// RUN: %verify %s -- -std=c++17

#include <algorithm>
#include <array>
#include <cuda_runtime.h>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <vector>

static void throwOnError(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(status));
}

static void terminateOnError(cudaError_t status) {
  if (status != cudaSuccess)
    std::terminate();
}

static float *allocateFloats() {
  float *data;
  terminateOnError(cudaMalloc(&data, 8));
  return data;
}

struct DeviceDeleter {
  void operator()(void *data) const { cudaFree(data); }
};

using Owner = std::unique_ptr<float, DeviceDeleter>;

void everyKindOfDeleter() {
  Owner byFunctor(allocateFloats());
  std::unique_ptr<void, decltype(&cudaFree)> byCudaFree(allocateFloats(),
                                                        &cudaFree);
  std::unique_ptr<float, std::function<void(float *)>> byStdFunction(
      allocateFloats(), [](float *data) { cudaFree(data); });
  auto drop = [](float *data) { cudaFree(data); };
  std::unique_ptr<float, decltype(drop)> byLambda(allocateFloats(), drop);
  std::unique_ptr<float, void (*)(float *)> byFunctionPointer(
      allocateFloats(), [](float *data) { cudaFree(data); });
  std::shared_ptr<void> shared(allocateFloats(), cudaFree);
  Owner moved = std::move(byFunctor);
  moved.reset(allocateFloats());
  throwOnError(cudaDeviceSynchronize());
}

void ownedTooLate() {
  float *raw = allocateFloats(); // expect: leak-on-error
  throwOnError(cudaMemset(raw, 0, 8));
  Owner late(raw);
}

void releasedFromOwner() {
  Owner owner(allocateFloats()); // expect: unreleased-resource
  owner.release();
}

// The deleter frees what the function below has already freed.
struct FreeAgain {
  void operator()(void *data) const {
    cudaFree(data); // expect: double-release
  }
};

void freedBehindItsBack() {
  std::unique_ptr<float, FreeAgain> owner(allocateFloats());
  cudaFree(owner.get());
}

void wrongDeleters() {
  std::unique_ptr<float> defaultDeleter(allocateFloats()); // expect: mismatched-release
  std::shared_ptr<float> hostDeleter(allocateFloats(), cudaFreeHost); // expect: mismatched-release
}

void sharedAsScopeGuard(cudaGraphicsResource_t resource) {
  throwOnError(cudaGraphicsMapResources(1, &resource));
  std::shared_ptr<void> guard(
      nullptr, [&](void *) { cudaGraphicsUnmapResources(1, &resource); });
  throwOnError(cudaDeviceSynchronize());
}

struct OnExit {
  std::function<void()> action;
  OnExit(const OnExit &) = delete;
  explicit OnExit(std::function<void()> callback)
      : action(std::move(callback)) {}
  ~OnExit() {
    if (action)
      action();
  }
  void dismiss() { action = nullptr; }
};

float *dismissedOnSuccess() {
  float *data = allocateFloats();
  OnExit undo([&] { cudaFree(data); });
  throwOnError(cudaMemset(data, 0, 8));
  undo.dismiss();
  return data;
}

void dismissedTooSoon() {
  float *data = allocateFloats(); // expect: leak-on-error
  OnExit undo([data] { cudaFree(data); });
  undo.dismiss();
  throwOnError(cudaMemset(data, 0, 8));
  cudaFree(data);
}

void cleanupStack() {
  std::vector<std::function<void()>> undo;
  for (int i = 0; i < 5; ++i) {
    float *data = allocateFloats();
    undo.push_back([data] { cudaFree(data); });
  }
  for (auto it = undo.rbegin(); it != undo.rend(); ++it)
    (*it)();
}

// Each way of filling a vector is followed by a release of every element.
void vectorsReleased(int count) {
  std::vector<cudaStream_t> sized(count);
  for (auto &stream : sized)
    terminateOnError(cudaStreamCreate(&stream));
  for (int i = 0; i < count; ++i)
    cudaStreamDestroy(sized[i]);

  std::vector<float *> grown;
  for (int i = 0; i < count; ++i)
    grown.push_back(allocateFloats());
  while (!grown.empty()) {
    cudaFree(grown.back());
    grown.pop_back();
  }

  std::vector<float *> assigned(count, nullptr);
  for (size_t i = 0; i < assigned.size(); ++i)
    assigned[i] = allocateFloats();
  std::for_each(assigned.begin(), assigned.end(),
                [](float *data) { cudaFree(data); });

  std::vector<float *> listed{allocateFloats(), allocateFloats(),
                              allocateFloats()};
  for (float *data : listed)
    cudaFree(data);

  float *first = allocateFloats(), *second = allocateFloats(),
        *third = allocateFloats();
  for (float *data : {first, second, third})
    cudaFree(data);

  std::vector<Owner> owners;
  for (int i = 0; i < count; ++i)
    owners.emplace_back(allocateFloats());
}

void vectorForgotten(int count) {
  std::vector<cudaEvent_t> events(count);
  for (auto &event : events)
    terminateOnError(cudaEventCreate(&event)); // expect: unreleased-resource
  for (auto event : events)
    cudaEventRecord(event);
}

void vectorCleared() {
  std::vector<float *> buffers;
  buffers.push_back(allocateFloats()); // expect: unreleased-resource
  buffers.clear();
  for (float *data : buffers)
    cudaFree(data);
}

std::vector<float *> vectorReturned(int count) {
  std::vector<float *> buffers;
  while (count-- > 0)
    buffers.push_back(allocateFloats());
  return buffers;
}

void vectorDropped() {
  auto buffers = vectorReturned(3); // expect: unreleased-resource
}

// Old events are destroyed on the way, and the rest at the end.
void slidingWindow(int count) {
  std::deque<cudaEvent_t> pending;
  for (int i = 0; i < count; ++i) {
    cudaEvent_t event;
    terminateOnError(cudaEventCreate(&event));
    pending.push_back(event);
    if (pending.size() > 1) {
      cudaEventDestroy(pending.front());
      pending.pop_front();
    }
  }
  for (auto event : pending)
    cudaEventDestroy(event);
}

void oneArrayForgotten() {
  std::array<cudaStream_t, 3> freed{}, forgotten{};
  for (auto &stream : freed)
    terminateOnError(cudaStreamCreate(&stream));
  for (auto &stream : forgotten)
    terminateOnError(cudaStreamCreate(&stream)); // expect: unreleased-resource
  for (auto stream : freed)
    cudaStreamDestroy(stream);
}

void oneMapForgotten(const std::vector<std::string> &names) {
  std::map<std::string, float *> byName;
  for (const auto &name : names)
    byName[name] = allocateFloats();
  for (auto &[name, data] : byName)
    cudaFree(data);

  std::unordered_map<int, cudaStream_t> byDevice;
  for (int device = 0; device < 4; ++device)
    terminateOnError(cudaStreamCreate(&byDevice[device]));
  for (auto it = byDevice.begin(); it != byDevice.end(); ++it)
    cudaStreamDestroy(it->second);

  std::map<int, float *> dropped;
  dropped.emplace(1, allocateFloats()); // expect: unreleased-resource
}

std::pair<float *, int> makePair() { return {allocateFloats(), 1}; }
std::tuple<float *, float *> makeTuple() {
  return std::make_tuple(allocateFloats(), allocateFloats());
}

std::optional<float *> makeOptional(bool wanted) {
  if (!wanted)
    return std::nullopt;
  return allocateFloats();
}

// Handles come back inside a pair, a tuple and an optional.
void unpackResults(bool wanted) {
  auto [data, count] = makePair();
  cudaFree(data);
  auto [input, output] = makeTuple();
  cudaFree(input);
  cudaFree(output);
  if (auto optional = makeOptional(wanted))
    cudaFree(*optional);
  auto lost = makePair(); // expect: unreleased-resource
  auto alsoLost = makeOptional(wanted); // expect: unreleased-resource
}

void optionalOwner(bool wanted) {
  std::optional<Owner> scratch;
  if (wanted)
    scratch.emplace(allocateFloats());
  throwOnError(cudaDeviceSynchronize());
}

cudaStream_t streamCreatedOnce() {
  static std::once_flag flag;
  static cudaStream_t stream;
  std::call_once(flag, [] { terminateOnError(cudaStreamCreate(&stream)); });
  return stream;
}

void borrowedByAlgorithms(const std::vector<float> &from) {
  float *pinned;
  terminateOnError(cudaMallocHost(&pinned, 64)); // expect: unreleased-resource
  std::copy(from.begin(), from.end(), pinned);
  std::fill_n(pinned, 4, 0.0f);
}

void handedToThread() {
  float *data = allocateFloats();
  std::thread([](float *mine) { cudaFree(mine); }, data).detach();
}

template <class Body> static void runTwice(Body body) {
  body();
  body();
}

static void withScratch(const std::function<void(float *)> &body) {
  Owner scratch(allocateFloats());
  body(scratch.get());
}

// The helpers have bodies, so the callbacks are known to run, and only borrow.
void visibleCallbacks() {
  float *data = allocateFloats();
  runTwice([&] { cudaMemset(data, 0, 8); });
  withScratch(
      [&](float *scratch) { cudaMemcpy(scratch, data, 8, cudaMemcpyDefault); });
  cudaFree(data);
}

void visibleCallbackThrows() {
  float *data = allocateFloats(); // expect: leak-on-error
  withScratch([&](float *scratch) {
    throwOnError(cudaMemcpy(scratch, data, 8, cudaMemcpyDefault));
  });
  cudaFree(data);
}
