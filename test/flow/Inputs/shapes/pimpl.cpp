// Pimpl field acquired by the outer constructor; every destructor is defaulted.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
class B3 { struct Impl; std::unique_ptr<Impl> p; public: B3(); ~B3(); };
struct B3::Impl { cudaStream_t s{}; };
B3::B3() : p(new Impl) { ck(cudaStreamCreate(&p->s)); } // expect: unreleased-member
B3::~B3() = default;
