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

static void ok(cudaError_t e) {
  if (e != cudaSuccess) throw std::runtime_error(cudaGetErrorString(e));
}
static void must(cudaError_t e) {
  if (e != cudaSuccess) std::terminate();
}
static float *floats() {
  float *p;
  must(cudaMalloc(&p, 8));
  return p;
}

struct Free { void operator()(void *p) const { cudaFree(p); } };
using Owner = std::unique_ptr<float, Free>;

void owned() {
  Owner a(floats());
  std::unique_ptr<void, decltype(&cudaFree)> b(floats(), &cudaFree);
  std::unique_ptr<float, std::function<void(float *)>> c(floats(), [](float *p) { cudaFree(p); });
  auto drop = [](float *p) { cudaFree(p); };
  std::unique_ptr<float, decltype(drop)> d(floats(), drop);
  std::unique_ptr<float, void (*)(float *)> e(floats(), [](float *p) { cudaFree(p); });
  std::shared_ptr<void> f(floats(), cudaFree);
  Owner moved = std::move(a);
  moved.reset(floats());
  ok(cudaDeviceSynchronize());
}

void ownedTooLate() {
  float *raw = floats(); // expect: leak-on-error
  ok(cudaMemset(raw, 0, 8));
  Owner late(raw);
}

void givenUp() {
  Owner a(floats()); // expect: unreleased-resource
  a.release();
}

struct FreeAgain { void operator()(void *p) const { cudaFree(p); } }; // expect: double-release
void freedBehindItsBack() {
  std::unique_ptr<float, FreeAgain> a(floats());
  cudaFree(a.get());
}

void wrongDeleters() {
  std::unique_ptr<float> a(floats()); // expect: mismatched-release
  std::shared_ptr<float> b(floats(), cudaFreeHost); // expect: mismatched-release
}

void sharedAsScopeGuard(cudaGraphicsResource_t r) {
  ok(cudaGraphicsMapResources(1, &r));
  std::shared_ptr<void> guard(nullptr, [&](void *) { cudaGraphicsUnmapResources(1, &r); });
  ok(cudaDeviceSynchronize());
}

struct OnExit {
  std::function<void()> action;
  OnExit(const OnExit &) = delete;
  explicit OnExit(std::function<void()> f) : action(std::move(f)) {}
  ~OnExit() { if (action) action(); }
  void dismiss() { action = nullptr; }
};

float *dismissed() {
  float *p = floats();
  OnExit undo([&] { cudaFree(p); });
  ok(cudaMemset(p, 0, 8));
  undo.dismiss();
  return p;
}

void dismissedTooSoon() {
  float *p = floats(); // expect: leak-on-error
  OnExit undo([p] { cudaFree(p); });
  undo.dismiss();
  ok(cudaMemset(p, 0, 8));
  cudaFree(p);
}

void cleanupStack() {
  std::vector<std::function<void()>> undo;
  for (int i = 0; i < 5; ++i) {
    float *p = floats();
    undo.push_back([p] { cudaFree(p); });
  }
  for (auto it = undo.rbegin(); it != undo.rend(); ++it) (*it)();
}

void vectors(int n) {
  std::vector<cudaStream_t> sized(n);
  for (auto &s : sized) must(cudaStreamCreate(&s));
  for (int i = 0; i < n; ++i) cudaStreamDestroy(sized[i]);

  std::vector<float *> grown;
  for (int i = 0; i < n; ++i) grown.push_back(floats());
  while (!grown.empty()) {
    cudaFree(grown.back());
    grown.pop_back();
  }

  std::vector<float *> each(n, nullptr);
  for (size_t i = 0; i < each.size(); ++i) each[i] = floats();
  std::for_each(each.begin(), each.end(), [](float *p) { cudaFree(p); });

  std::vector<float *> listed{floats(), floats(), floats()};
  for (float *p : listed) cudaFree(p);

  float *a = floats(), *b = floats(), *c = floats();
  for (float *p : {a, b, c}) cudaFree(p);

  std::vector<Owner> owners;
  for (int i = 0; i < n; ++i) owners.emplace_back(floats());
}

void vectorForgotten(int n) {
  std::vector<cudaEvent_t> events(n);
  for (auto &e : events) must(cudaEventCreate(&e)); // expect: unreleased-resource
  for (auto e : events) cudaEventRecord(e);
}

void vectorCleared() {
  std::vector<float *> all;
  all.push_back(floats()); // expect: unreleased-resource
  all.clear();
  for (float *p : all) cudaFree(p);
}

std::vector<float *> vectorReturned(int n) {
  std::vector<float *> all;
  while (n-- > 0) all.push_back(floats());
  return all;
}

void vectorDropped() {
  auto all = vectorReturned(3); // expect: unreleased-resource
}

void queue(int n) {
  std::deque<cudaEvent_t> pending;
  for (int i = 0; i < n; ++i) {
    cudaEvent_t e;
    must(cudaEventCreate(&e));
    pending.push_back(e);
    if (pending.size() > 1) {
      cudaEventDestroy(pending.front());
      pending.pop_front();
    }
  }
  for (auto e : pending) cudaEventDestroy(e);
}

void arrays() {
  std::array<cudaStream_t, 3> freed{}, kept{};
  for (auto &s : freed) must(cudaStreamCreate(&s));
  for (auto &s : kept) must(cudaStreamCreate(&s)); // expect: unreleased-resource
  for (auto s : freed) cudaStreamDestroy(s);
}

void maps(const std::vector<std::string> &names) {
  std::map<std::string, float *> byName;
  for (const auto &name : names) byName[name] = floats();
  for (auto &[name, p] : byName) cudaFree(p);

  std::unordered_map<int, cudaStream_t> byDevice;
  for (int d = 0; d < 4; ++d) must(cudaStreamCreate(&byDevice[d]));
  for (auto it = byDevice.begin(); it != byDevice.end(); ++it) cudaStreamDestroy(it->second);

  std::map<int, float *> dropped;
  dropped.emplace(1, floats()); // expect: unreleased-resource
}

std::pair<float *, int> paired() { return {floats(), 1}; }
std::tuple<float *, float *> tupled() { return std::make_tuple(floats(), floats()); }
std::optional<float *> maybe(bool b) {
  if (!b) return std::nullopt;
  return floats();
}

void bundles(bool b) {
  auto [p, n] = paired();
  cudaFree(p);
  auto [x, y] = tupled();
  cudaFree(x);
  cudaFree(y);
  if (auto m = maybe(b)) cudaFree(*m);
  auto lost = paired(); // expect: unreleased-resource
  auto alsoLost = maybe(b); // expect: unreleased-resource
}

void optionalOwner(bool b) {
  std::optional<Owner> scratch;
  if (b) scratch.emplace(floats());
  ok(cudaDeviceSynchronize());
}

cudaStream_t once() {
  static std::once_flag flag;
  static cudaStream_t stream;
  std::call_once(flag, [] { must(cudaStreamCreate(&stream)); });
  return stream;
}

void borrowedByAlgorithms(const std::vector<float> &from) {
  float *pinned;
  must(cudaMallocHost(&pinned, 64)); // expect: unreleased-resource
  std::copy(from.begin(), from.end(), pinned);
  std::fill_n(pinned, 4, 0.0f);
}

void handedToThread() {
  float *p = floats();
  std::thread([](float *mine) { cudaFree(mine); }, p).detach();
}

template <class Body> static void twice(Body body) { body(); body(); }
static void withScratch(const std::function<void(float *)> &body) {
  Owner scratch(floats());
  body(scratch.get());
}

void visibleCallbacks() {
  float *p = floats();
  twice([&] { cudaMemset(p, 0, 8); });
  withScratch([&](float *scratch) { cudaMemcpy(scratch, p, 8, cudaMemcpyDefault); });
  cudaFree(p);
}

void visibleCallbackThrows() {
  float *p = floats(); // expect: leak-on-error
  withScratch([&](float *scratch) { ok(cudaMemcpy(scratch, p, 8, cudaMemcpyDefault)); });
  cudaFree(p);
}
