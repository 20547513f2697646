// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What the stages of one run share.

#ifndef CUDALEAK_DRIVER_SESSION_H
#define CUDALEAK_DRIVER_SESSION_H

#include "driver/Driver.h"
#include "project/cache/Cache.h"
#include "project/cache/Snapshot.h"
#include "project/commands/Translate.h"
#include "support/Territory.h"
#include "support/TimeTrace.h"

namespace cudaleak::driver {

struct Session {
  Session(const Request &Asked, const Cache &Store)
      : Asked(Asked), Store(Store), Files(Asked.Altered),
        Commands({Asked.CudaPath}) {
    for (const auto &[Path, Text] : Asked.Altered.Contents)
      Variant = hashOf(Variant, Path, Text);
    for (const std::string &Path : Asked.Altered.Removed)
      Variant = hashOf(Variant, Path);
  }

  /// runInWorkers, with progress.
  llvm::Error run(llvm::StringRef Stage, Tasks Work) const {
    size_t Finished = 0;
    auto Report = [&] {
      if (Asked.Progress && Work.Count)
        Asked.Progress(Stage, Finished, Work.Count);
    };
    auto Done = [&, Inner = Work.Done](size_t Task, Reply Result) {
      Inner(Task, std::move(Result));
      ++Finished;
      Report();
    };
    auto Traced = [&, Inner = Work.Run](size_t Task) {
      const TimeTrace Own(Stage);
      return Inner(Task);
    };
    Work.Done = Done;
    Work.Run = Traced;
    const llvm::TimeTraceScope Timed(Stage);
    Report();
    return runInWorkers(Work, Asked.Allowed);
  }

  /// A record with `Dependencies`, if they are unchanged. What an alteration
  /// changes is kept apart, so as not to displace what holds for the disk.
  template <class T> std::optional<T> loadFresh(Hash Key) {
    for (Hash Slot : {Key, Key + Variant}) {
      std::optional<T> Record = Store.load<T>(Slot);
      if (Record && Files.unchanged(Record->Dependencies))
        return Record;
      if (!Variant)
        break;
    }
    return std::nullopt;
  }

  template <class T> void store(Hash Key, const T &Record) const {
    Store.store(Key + Variant, Record);
  }

  const Request &Asked;
  const Cache &Store;
  Snapshot Files;
  Translator Commands;
  /// Of the sources of all the commands.
  Territory Own;
  Hash Variant = 0;
  Effort Spent;
};

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_SESSION_H
