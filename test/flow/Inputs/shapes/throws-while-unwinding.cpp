// A noexcept(false) destructor that throws only WHEN unwinding.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
struct B31 { B31(const B31&) = delete; B31& operator=(const B31&) = delete; void* p; ~B31() noexcept(false) { auto e = cudaFree(p); if (std::uncaught_exceptions()) // allow: inverted-guard
  ck(e); } }; // expect: throwing-cleanup
