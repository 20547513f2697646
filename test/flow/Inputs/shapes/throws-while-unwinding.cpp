// A noexcept(false) destructor throws only while another exception unwinds.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

struct CheckedBuffer {
  void *data;

  CheckedBuffer(const CheckedBuffer &) = delete;
  CheckedBuffer &operator=(const CheckedBuffer &) = delete;
  ~CheckedBuffer() noexcept(false) {
    auto status = cudaFree(data);
    if (std::uncaught_exceptions()) // allow: inverted-guard
      check(status); // expect: throwing-cleanup
  }
};
