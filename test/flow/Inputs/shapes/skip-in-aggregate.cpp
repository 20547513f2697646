// A skip status inside an aggregate, or stored in an out-parameter.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <functional>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
extern void* buf; extern char host[4];
static void work() { ck(cudaMemset(buf, 0, 4)); }
struct Res { enum K { kOk, kSkip, kFail } k; const char* why; };
Res b1(std::function<void()> f) { try { ck(cudaSetDevice(0)); f(); }
  catch (...) { return {Res::kSkip, "no gpu"}; } return {Res::kOk, ""}; } // expect: swallowed-exception
enum Out { PASSED, SKIPPED, FAILED };
void b6(Out& o) { try { work(); o = PASSED; }
  catch (...) { o = SKIPPED; } } // expect: swallowed-exception
