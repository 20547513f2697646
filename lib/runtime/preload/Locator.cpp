// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// This library reads no debug information, so it runs `cudaleak report`.

#include "runtime/preload/Locator.h"
#include <array>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cudaleak::runtime {

static std::string askLauncher(const SiteRecord &S) {
  const char *Command = std::getenv(env::Command);
  int Pipe[2];
  if (!Command || pipe2(Pipe, O_CLOEXEC) != 0)
    return "";
  std::string Option = "--locate=" + std::to_string(books().refOf(&S));
  const char *Arguments[] = {Command, "report", Option.c_str(),
                             books().path().c_str(), nullptr};
  char *Environment[] = {nullptr};
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  posix_spawn_file_actions_adddup2(&Actions, Pipe[1], STDOUT_FILENO);
  pid_t Child = 0;
  int Error = posix_spawn(&Child, Command, &Actions, nullptr,
                          const_cast<char **>(Arguments), Environment);
  posix_spawn_file_actions_destroy(&Actions);
  close(Pipe[1]);

  std::string Answer;
  std::array<char, 512> Chunk;
  while (ssize_t Size =
             TEMP_FAILURE_RETRY(read(Pipe[0], Chunk.data(), Chunk.size()))) {
    if (Size < 0)
      break;
    Answer.append(Chunk.data(), Size);
  }
  close(Pipe[0]);
  if (Error == 0)
    TEMP_FAILURE_RETRY(waitpid(Child, nullptr, 0));
  return Answer.substr(0, Answer.find('\n'));
}

namespace {
struct Answers {
  std::mutex Lock;
  std::unordered_map<const SiteRecord *, std::string> BySite;
};
} // namespace

std::string locate(const SiteRecord &S) {
  Answers &Known = perProcess<Answers>();
  std::scoped_lock Guard(Known.Lock);
  std::string &Place = Known.BySite[&S];
  if (Place.empty())
    Place = askLauncher(S);
  if (Place.empty() && !framesOf(S).empty()) {
    std::array<char, 24> Offset;
    std::snprintf(Offset.data(), Offset.size(), "+%#lx",
                  framesOf(S)[0].Address);
    Place = books().text(framesOf(S)[0].Module) + std::string(Offset.data());
  }
  return Place;
}

} // namespace cudaleak::runtime
