// Lets one program hold many tests: its first argument names the one to run.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

inline std::map<std::string, int (*)()> scenarios;

#define SCENARIO(name)                                                         \
  static int name();                                                           \
  static const bool name##_added = scenarios.emplace(#name, name).second;      \
  static int name()

#define REQUIRE(condition)                                                     \
  do {                                                                         \
    if (!(condition)) {                                                        \
      std::fprintf(stderr, "line %d: failed: %s\n", __LINE__, #condition);     \
      std::exit(42);                                                           \
    }                                                                          \
  } while (0)

#define OK(call) REQUIRE((call) == 0)

int main(int, char **argv) { return scenarios.at(argv[1])(); }
