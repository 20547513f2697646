// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// A pool of forked processes. Each reads task numbers from a socket, and
/// answers each with a length and that many bytes.

#include "support/Workers.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include <cstring>
#include <list>
#include <malloc.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using Clock = std::chrono::steady_clock;

namespace cudaleak {
namespace {

constexpr int Interrupts[] = {SIGHUP, SIGINT, SIGTERM};
/// How often limits and interrupts are looked at.
constexpr int TickMilliseconds = 50;
/// A worker that keeps more than this between tasks is replaced, which holds
/// memory flat however many tasks there are.
constexpr uint64_t MaxIdleBytes = uint64_t(600) << 20;

bool sendAll(int Socket, const void *Data, size_t Size) {
  for (StringRef Rest(static_cast<const char *>(Data), Size); !Rest.empty();) {
    ssize_t Sent = sys::RetryAfterSignal(-1, send, Socket, Rest.data(),
                                         Rest.size(), MSG_NOSIGNAL);
    if (Sent < 0)
      return false;
    Rest = Rest.drop_front(Sent);
  }
  return true;
}

bool receiveAll(int Socket, void *Data, size_t Size) {
  for (size_t Have = 0; Have < Size;) {
    ssize_t Got = sys::RetryAfterSignal(
        -1, recv, Socket, static_cast<char *>(Data) + Have, Size - Have, 0);
    if (Got <= 0)
      return false;
    Have += Got;
  }
  return true;
}

[[noreturn]] void serve(int Socket, const Tasks &Work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sys::Process::PreventCoreFiles();
  // The next task needs the memory again, and would fault each page back in.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  mallopt(M_TOP_PAD, 16 << 20);
  for (size_t Task; receiveAll(Socket, &Task, sizeof(Task));) {
    std::string Bytes = Work.Run(Task);
    size_t Size = Bytes.size();
    if (!sendAll(Socket, &Size, sizeof(Size)) ||
        !sendAll(Socket, Bytes.data(), Size))
      break;
  }
  _exit(0);
}

class Worker {
public:
  Worker(pid_t Process, int Socket) : Socket(Socket), Process(Process) {}
  Worker(const Worker &) = delete;
  ~Worker() {
    if (Process)
      stop();
    close(Socket);
  }

  void start(size_t Next) {
    Task = Next;
    Started = ownClock();
    // If the worker has died, the reply says so.
    sendAll(Socket, &Next, sizeof(Next));
  }

  Reply receive() {
    Reply Result;
    if (size_t Size; receiveAll(Socket, &Size, sizeof(Size))) {
      Result.Bytes.resize(Size);
      if (receiveAll(Socket, Result.Bytes.data(), Size))
        return Result;
    }
    int Status = stop();
    return {Reply::Ending::Crashed,
            WIFSIGNALED(Status)
                ? "crashed (" + std::string(strsignal(WTERMSIG(Status))) + ")"
                : "crashed (exit status " + utostr(WEXITSTATUS(Status)) + ")"};
  }

  /// Stops the worker if its task is past a limit.
  std::optional<Reply> enforce(const Limits &Allowed) {
    std::string Cause;
    if (ownClock() - Started > Allowed.Time)
      Cause = "took more than " + utostr(Allowed.Time.count()) +
              " s; raise --timeout";
    else if (residentBytes() > Allowed.MemoryBytes)
      Cause = "needed more than " + utostr(Allowed.MemoryBytes >> 20) +
              " MB; raise --max-memory";
    else
      return std::nullopt;
    stop();
    return Reply{Reply::Ending::OverLimit, Cause};
  }

  bool isSpent(const Limits &Allowed) const {
    return !Process ||
           residentBytes() > std::min(MaxIdleBytes, Allowed.MemoryBytes / 2);
  }

  const int Socket;
  std::optional<size_t> Task;

private:
  int stop() {
    int Status = 0;
    kill(Process, SIGKILL);
    sys::RetryAfterSignal(-1, waitpid, Process, &Status, 0);
    Process = 0;
    return Status;
  }

  /// The second number in one of the kernel's files on the worker, or 0.
  uint64_t readStatistic(StringRef File) const {
    auto Fields =
        MemoryBuffer::getFileAsStream("/proc/" + Twine(Process) + "/" + File);
    uint64_t Value = 0;
    if (Fields)
      (*Fields)->getBuffer().split(' ').second.consumeInteger(10, Value);
    return Value;
  }

  uint64_t residentBytes() const {
    return readStatistic("statm") * sys::Process::getPageSizeEstimate();
  }

  /// Stands still while the worker waits for a core, so that a busy machine
  /// does not make files time out.
  Clock::time_point ownClock() const {
    return Clock::now() - std::chrono::nanoseconds(readStatistic("schedstat"));
  }

  pid_t Process;
  Clock::time_point Started;
};

class Pool {
public:
  Pool(const Tasks &Work, const Limits &Allowed)
      : Work(Work), Allowed(Allowed),
        Waiting(seq(Work.Count).begin(), seq(Work.Count).end()) {}

  Error run() {
    for (size_t Finished = 0; Finished < Work.Count; Finished += collect()) {
      sigset_t Pending;
      sigpending(&Pending);
      if (any_of(Interrupts, [&](int S) { return sigismember(&Pending, S); }))
        return createStringError("interrupted");
      if (Error Failure = dispatch())
        return Failure;
    }
    return Error::success();
  }

private:
  Error spawn() {
    int Ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, Ends))
      return createFileError("cannot start a worker", errnoAsErrorCode());
    pid_t Process = fork();
    if (Process == 0) {
      close(Ends[0]);
      serve(Ends[1], Work);
    }
    std::error_code Code = errnoAsErrorCode();
    close(Ends[1]);
    if (Process < 0) {
      close(Ends[0]);
      return createFileError("cannot start a worker", Code);
    }
    Workers.emplace_back(Process, Ends[0]);
    return Error::success();
  }

  /// Starts tasks until no worker or no task is left.
  Error dispatch() {
    while (true) {
      auto Idle = find_if(Workers, [](const Worker &W) { return !W.Task; });
      if (Idle == Workers.end() &&
          Workers.size() >= (Work.IsThreaded ? 1 : Allowed.Workers))
        return Error::success();
      auto Next = find_if(Waiting, [&](size_t Task) {
        return !Work.IsReady || Work.IsReady(Task);
      });
      if (Next == Waiting.end())
        return Error::success();
      if (Idle == Workers.end()) {
        if (Error Failure = spawn())
          return Failure;
        Idle = std::prev(Workers.end());
      }
      Idle->start(*Next);
      Waiting.erase(Next);
    }
  }

  /// Waits for up to a tick, and gives the number of tasks that ended.
  size_t collect() {
    std::vector<pollfd> Sockets;
    for (const Worker &Each : Workers)
      Sockets.push_back({Each.Task ? Each.Socket : -1, POLLIN, 0});
    poll(Sockets.data(), Sockets.size(), TickMilliseconds);

    size_t Ended = 0;
    auto It = Workers.begin();
    for (const pollfd &Socket : Sockets) {
      auto Current = It++;
      if (!Current->Task)
        continue;
      std::optional<Reply> Result =
          Socket.revents ? Current->receive() : Current->enforce(Allowed);
      if (!Result)
        continue;
      size_t Task = *std::exchange(Current->Task, std::nullopt);
      if (Current->isSpent(Allowed))
        Workers.erase(Current);
      Work.Done(Task, std::move(*Result));
      ++Ended;
    }
    return Ended;
  }

  const Tasks &Work;
  const Limits &Allowed;
  std::list<size_t> Waiting;
  std::list<Worker> Workers;
};

} // namespace

Error runInWorkers(const Tasks &Work, const Limits &Allowed) {
  return Pool(Work, Allowed).run();
}

DeferredInterrupts::DeferredInterrupts() {
  sigset_t Blocked;
  sigemptyset(&Blocked);
  for (int Signal : Interrupts) {
    // Blocked, even a signal that nohup told us to ignore would be pending.
    struct sigaction Action;
    sigaction(Signal, nullptr, &Action);
    if (Action.sa_handler != SIG_IGN)
      sigaddset(&Blocked, Signal);
  }
  sigprocmask(SIG_BLOCK, &Blocked, &Previous);
}

DeferredInterrupts::~DeferredInterrupts() {
  sigprocmask(SIG_SETMASK, &Previous, nullptr);
}

} // namespace cudaleak
