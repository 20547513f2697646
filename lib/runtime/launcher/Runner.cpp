// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Starts and watches the checked processes, all from one thread.

#include "runtime/launcher/Runner.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <algorithm>
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace std::chrono_literals;
namespace env = cudaleak::runtime::env;

namespace cudaleak::launcher {

std::vector<std::string> Run::problems() const {
  std::vector<std::string> All = Problems;
  for (const Ledger &L : Ledgers)
    append_range(All, L.Problems);
  sort(All);
  All.erase(llvm::unique(All), All.end());
  return All;
}

bool hasGPU() {
  // In a child, so that the driver's threads and files do not stay with us.
  pid_t Probe = fork();
  if (Probe == 0) {
    void *Driver = dlopen("libcuda.so.1", RTLD_LAZY);
    void *Init = Driver ? dlsym(Driver, "cuInit") : nullptr;
    _exit(!Init || reinterpret_cast<int (*)(unsigned)>(Init)(0) != 0);
  }
  int Status = 1;
  waitpid(Probe, &Status, 0);
  return Status == 0;
}

Runner::Runner(ArrayRef<std::string> Command, Options How)
    : Command(Command), How(std::move(How)) {
  sigemptyset(&Held);
  for (int Signal :
       {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2})
    sigaddset(&Held, Signal);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &Held, &OldMask);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Runner::~Runner() {
  if (!Folder.empty())
    std::ignore = sys::fs::remove_directories(Folder);
  sigprocmask(SIG_SETMASK, &OldMask, nullptr);
}

Expected<std::unique_ptr<Runner>> Runner::prepare(ArrayRef<std::string> Command,
                                                  Options How) {
  if (Command.empty())
    return createStringError(
        "no program; give it and its arguments after '--'");
  std::unique_ptr<Runner> Made(new Runner(Command, std::move(How)));
  if (Error E = Made->setUpEnvironment())
    return std::move(E);
  return Made;
}

Error Runner::setUpEnvironment() {
  std::string Checker =
      (sys::path::parent_path(sys::path::parent_path(How.Launcher)) +
       "/lib/libcudaleak-rt.so")
          .str();
  if (!sys::fs::exists(Checker))
    return createStringError(
        "'" + Checker +
        "' is missing; it is built only "
        "on x86-64, where the headers of CUDA 13 are found");
  SmallString<128> Temporary;
  if (std::error_code Code =
          sys::fs::createUniqueDirectory("cudaleak", Temporary))
    return createStringError("cannot create a temporary folder: " +
                             Code.message());
  std::ignore = sys::fs::make_absolute(Temporary);
  Folder = Temporary.str();

  for (char **Each = environ; *Each; ++Each) {
    auto [Name, Value] = StringRef(*Each).split('=');
    Environment.try_emplace(Name.str(), Value);
  }
  auto Prepend = [&](const std::string &Name, const std::string &First) {
    std::string &List = Environment[Name];
    List = List.empty() ? First : First + ":" + List;
  };

  // The dynamic linker knows a file by its inode, so under the driver's names
  // it finds the checker that it has already loaded.
  std::vector<StringRef> Aliases = {"libcudaleak-rt.so"};
  Environment.erase(env::Simulate);
  if (How.SimulatedDevices) {
    Aliases.insert(Aliases.end(), {"libcuda.so.1", "libcuda.so"});
    Environment[env::Simulate] = utostr(How.SimulatedDevices);
  }
  for (StringRef Alias : Aliases)
    if (std::error_code Code =
            sys::fs::create_link(Checker, Folder + "/" + Alias))
      return createFileError(Folder, Code);
  // LD_PRELOAD splits at spaces, but the search path does not.
  bool NeedsAlias = Checker.find_first_of(" :") != std::string::npos;
  if (NeedsAlias || How.SimulatedDevices)
    Prepend("LD_LIBRARY_PATH", Folder);
  Prepend("LD_PRELOAD", NeedsAlias ? Aliases.front().str() : Checker);
  Prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
  Environment.try_emplace("NVTX_INJECTION64_PATH", Checker);
  Environment[env::Command] = How.Launcher;
  return Error::success();
}

static std::vector<char *> pointersTo(std::vector<std::string> &Strings) {
  std::vector<char *> Pointers;
  Pointers.reserve(Strings.size() + 1);
  for (std::string &Each : Strings)
    Pointers.push_back(Each.data());
  Pointers.push_back(nullptr);
  return Pointers;
}

Expected<Runner::Child> Runner::spawn(const std::string &Fail, bool IsTrial) {
  Child Started{0, Folder + "/" + utostr(Runs++), 0,
                Clock::now() + How.TimeLimit};
  if (std::error_code Code = sys::fs::create_directory(Started.Ledgers))
    return createFileError(Started.Ledgers, Code);
  Environment[env::Ledgers] = Started.Ledgers;
  Environment[env::Fail] = Fail;
  if (Fail.empty())
    Environment.erase(env::Fail);
  std::vector<std::string> Variables;
  for (const auto &[Name, Value] : Environment)
    Variables.emplace_back(Name).append("=").append(Value);

  posix_spawn_file_actions_t Files;
  posix_spawnattr_t Attributes;
  posix_spawn_file_actions_init(&Files);
  posix_spawnattr_init(&Attributes);
  posix_spawnattr_setsigmask(&Attributes, &OldMask);
  posix_spawnattr_setflags(&Attributes, POSIX_SPAWN_SETSIGMASK |
                                            (IsTrial ? POSIX_SPAWN_SETSID : 0));
  if (IsTrial) {
    // Only a file can be read again.
    std::string Input = "/proc/" + itostr(getpid()) + "/fd/0";
    posix_spawn_file_actions_addopen(
        &Files, STDIN_FILENO,
        sys::fs::is_regular_file(Input) ? Input.c_str() : "/dev/null", O_RDONLY,
        0);
    for (int Output : {STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_addopen(&Files, Output, "/dev/null", O_WRONLY,
                                       0);
  } else if (How.ReserveOutput) {
    posix_spawn_file_actions_adddup2(&Files, STDERR_FILENO, STDOUT_FILENO);
  }
  int Code =
      posix_spawnp(&Started.Pid, Command[0].c_str(), &Files, &Attributes,
                   pointersTo(Command).data(), pointersTo(Variables).data());
  posix_spawn_file_actions_destroy(&Files);
  posix_spawnattr_destroy(&Attributes);
  if (Code)
    return createStringError("cannot run '" + Command[0] +
                             "': " + std::strerror(Code));
  return Started;
}

int Runner::await(Clock::time_point Deadline, siginfo_t *Info) {
  std::chrono::nanoseconds Left =
      std::max<Clock::duration>(Deadline - Clock::now(), 0s);
  timespec Limit{Left / 1s, (Left % 1s).count()};
  int Signal = std::max(sigtimedwait(&Held, Info, &Limit), 0);
  WasInterrupted |= is_contained({SIGINT, SIGTERM, SIGHUP, SIGQUIT}, Signal);
  return Signal;
}

/// A child that outlives the program is given a moment to finish. No longer,
/// since it may be a daemon.
void Runner::awaitOrphans() {
  Clock::time_point Deadline = Clock::now() + 2s;
  for (pid_t Ended = 1; Ended >= 0; Ended = waitpid(-1, nullptr, WNOHANG))
    if (Ended == 0 && !await(Deadline))
      return;
}

Run Runner::collect(const Child &Ended, int WaitStatus) {
  Run Result;
  Result.TimedOut = Ended.TimedOut;
  Result.Status = WIFEXITED(WaitStatus) ? WEXITSTATUS(WaitStatus)
                                        : 128 + WTERMSIG(WaitStatus);
  if (Error E = readLedgers(Ended.Ledgers).moveInto(Result.Ledgers))
    Result.Problems.push_back(toString(std::move(E)));
  else if (none_of(Result.Ledgers, [&](const Ledger &L) {
             return static_cast<pid_t>(L.Head.Pid) == Ended.Pid;
           }))
    Result.Problems.emplace_back(
        "the checker was not loaded into it; it has to be a dynamically linked "
        "program that starts, and is not set-user-ID");
  std::ignore = sys::fs::remove_directories(Ended.Ledgers);
  return Result;
}

Expected<Run> Runner::runNormally(bool RecordCalls) {
  Clock::time_point Start = Clock::now();
  Expected<Child> Started = spawn(RecordCalls ? "0" : "", /*IsTrial=*/false);
  if (!Started)
    return Started.takeError();
  int Status = 0;
  while (true) {
    pid_t Ended = waitpid(-1, &Status, WNOHANG);
    if (Ended == Started->Pid)
      break;
    siginfo_t Info{};
    int Signal = Ended > 0 ? 0 : await(Clock::now() + 1h, &Info);
    // What the terminal sends, the program has received too.
    if (Signal && Signal != SIGCHLD && Info.si_code != SI_KERNEL)
      kill(Started->Pid, Signal);
  }
  if (How.TimeLimit == 0s)
    How.TimeLimit = 10s + std::chrono::ceil<std::chrono::seconds>(
                              10 * (Clock::now() - Start));
  awaitOrphans();

  Run Result = collect(*Started, Status);
  erase_if(Result.Ledgers, [&](const Ledger &L) {
    bool IsRunning = !L.Sites.empty() && kill(L.Head.Pid, 0) == 0;
    if (IsRunning)
      Result.Problems.push_back(
          "its process " + utostr(L.Head.Pid) +
          " is still running, and may yet release what it holds");
    return IsRunning;
  });
  return Result;
}

Error Runner::runTrials(ArrayRef<Fault> Faults,
                        function_ref<void(size_t, const Run &)> Done) {
  // Many of them will abort.
  rlimit NoCore{};
  setrlimit(RLIMIT_CORE, &NoCore);
  std::vector<Child> Running;
  scope_exit Stop([&] {
    for (const Child &Each : Running) {
      kill(-Each.Pid, SIGKILL);
      waitpid(Each.Pid, nullptr, 0);
    }
  });

  for (size_t Next = 0; Next < Faults.size() || !Running.empty();) {
    if (WasInterrupted)
      return createStringError("interrupted");
    if (Next < Faults.size() && Running.size() < How.Jobs) {
      const Fault &F = Faults[Next];
      Expected<Child> Started = spawn(
          utostr(F.Where->Hash) + ":" + utostr(F.Occurrence), /*IsTrial=*/true);
      if (!Started)
        return Started.takeError();
      Started->Index = Next++;
      Running.push_back(std::move(*Started));
      continue;
    }

    int Status = 0;
    pid_t Pid = waitpid(-1, &Status, WNOHANG);
    if (auto It = std::ranges::find(Running, Pid, &Child::Pid);
        It != Running.end()) {
      kill(-Pid, SIGKILL);
      Done(It->Index, collect(*It, Status));
      Running.erase(It);
    } else if (Pid <= 0) {
      Child &First = *std::ranges::min_element(Running, {}, &Child::Deadline);
      if (!await(First.Deadline) && Clock::now() >= First.Deadline) {
        kill(-First.Pid, SIGKILL);
        First.TimedOut = true;
        First.Deadline += 1h;
      }
    }
  }
  return Error::success();
}

} // namespace cudaleak::launcher
