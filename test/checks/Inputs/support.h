// The usual ways of checking a status.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define TRY(call)                                                              \
  do {                                                                         \
    int e = (call);                                                            \
    if (e != 0)                                                                \
      return e;                                                                \
  } while (0)
#define MUST(call)                                                             \
  do {                                                                         \
    if ((call) != 0)                                                           \
      abort();                                                                 \
  } while (0)

#ifdef __cplusplus
struct Failure {};
#define RAISE(call)                                                            \
  do {                                                                         \
    if ((call) != 0)                                                           \
      throw Failure();                                                         \
  } while (0)

struct NoCopy {
  NoCopy() = default;
  NoCopy(const NoCopy &) = delete;
  NoCopy &operator=(const NoCopy &) = delete;
};
#endif
