#include "tests/unit/server/store/faulty_disk.h"

#include <sqlite3.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <ranges>
#include <string>
#include <vector>

namespace waypost::test {
namespace {

using Fault = FaultyDisk::Fault;

// A write or, if `after` is empty, a truncation.
struct Unsynced {
  sqlite3_int64 offset;
  sqlite3_int64 size_before;
  std::string before;
  std::string after;
};

}  // namespace

struct FaultyDisk::State {
  bool Active(Fault kind) const { return fault == kind && countdown < 0; }

  // Counts an operation, and returns whether the power is lost or `kind` has begun.
  bool Fails(Fault kind) {
    --countdown;
    const bool fails = Active(kind) || Active(Fault::kPowerLoss);
    struck |= fails;
    return fails;
  }

  sqlite3_vfs* real = sqlite3_vfs_find(nullptr);
  sqlite3_vfs vfs = *real;

  std::mutex mutex;  // Guards what follows.
  std::optional<Fault> fault;
  std::int64_t countdown = 0;
  bool struck = false;
  std::int64_t sync_count = 0;
  std::map<std::string, std::vector<Unsynced>> unsynced;
};

namespace {

FaultyDisk::State* disk = nullptr;

// SQLite allocates this, and the real file right after it.
struct File {
  sqlite3_file base;
  const char* path;
};

sqlite3_file* Real(sqlite3_file* file) {
  return reinterpret_cast<sqlite3_file*>(reinterpret_cast<File*>(file) + 1);
}
const char* PathOf(sqlite3_file* file) { return reinterpret_cast<File*>(file)->path; }

template <auto kMethod, typename... Args>
auto Forward(sqlite3_file* file, Args... args) {
  return (Real(file)->pMethods->*kMethod)(Real(file), args...);
}

bool IsOff() {
  const std::lock_guard lock(disk->mutex);
  return disk->Active(Fault::kPowerLoss);
}

// Notes how to undo a change to the bytes from `offset` up to `end`.
void Remember(sqlite3_file* file, sqlite3_int64 offset, sqlite3_int64 end, std::string after) {
  sqlite3_int64 size = 0;
  Forward<&sqlite3_io_methods::xFileSize>(file, &size);
  std::string before(std::max<sqlite3_int64>(std::min(end, size) - offset, 0), '\0');
  Forward<&sqlite3_io_methods::xRead>(file, before.data(), before.size(), offset);
  disk->unsynced[PathOf(file)].push_back({offset, size, std::move(before), std::move(after)});
}

int Read(sqlite3_file* file, void* bytes, int size, sqlite3_int64 offset) {
  if (IsOff()) return SQLITE_IOERR_READ;
  return Forward<&sqlite3_io_methods::xRead>(file, bytes, size, offset);
}

int Write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  const std::lock_guard lock(disk->mutex);
  if (disk->Fails(Fault::kFull)) return disk->Active(Fault::kFull) ? SQLITE_FULL : SQLITE_IOERR;
  Remember(file, offset, offset + size, std::string(static_cast<const char*>(bytes), size));
  return Forward<&sqlite3_io_methods::xWrite>(file, bytes, size, offset);
}

int Truncate(sqlite3_file* file, sqlite3_int64 size) {
  const std::lock_guard lock(disk->mutex);
  if (disk->Fails(Fault::kPowerLoss)) return SQLITE_IOERR_TRUNCATE;
  Remember(file, size, INT64_MAX, "");
  return Forward<&sqlite3_io_methods::xTruncate>(file, size);
}

int Sync(sqlite3_file* file, int) {
  const std::lock_guard lock(disk->mutex);
  if (disk->Fails(Fault::kFailedSync)) {
    if (disk->fault == Fault::kFailedSync) disk->fault.reset();
    return SQLITE_IOERR_FSYNC;
  }
  ++disk->sync_count;
  disk->unsynced.erase(PathOf(file));
  return SQLITE_OK;
}

constexpr sqlite3_io_methods kMethods = {
    .iVersion = 2,
    .xClose = Forward<&sqlite3_io_methods::xClose>,
    .xRead = Read,
    .xWrite = Write,
    .xTruncate = Truncate,
    .xSync = Sync,
    .xFileSize = Forward<&sqlite3_io_methods::xFileSize>,
    .xLock = Forward<&sqlite3_io_methods::xLock>,
    .xUnlock = Forward<&sqlite3_io_methods::xUnlock>,
    .xCheckReservedLock = Forward<&sqlite3_io_methods::xCheckReservedLock>,
    .xFileControl = Forward<&sqlite3_io_methods::xFileControl>,
    .xSectorSize = Forward<&sqlite3_io_methods::xSectorSize>,
    .xDeviceCharacteristics = Forward<&sqlite3_io_methods::xDeviceCharacteristics>,
    .xShmMap = Forward<&sqlite3_io_methods::xShmMap>,
    .xShmLock = Forward<&sqlite3_io_methods::xShmLock>,
    .xShmBarrier = Forward<&sqlite3_io_methods::xShmBarrier>,
    .xShmUnmap = Forward<&sqlite3_io_methods::xShmUnmap>,
};

int Open(sqlite3_vfs*, const char* path, sqlite3_file* file, int flags, int* out_flags) {
  file->pMethods = nullptr;
  if (IsOff()) return SQLITE_CANTOPEN;
  const int result = disk->real->xOpen(disk->real, path, Real(file), flags, out_flags);
  if (result == SQLITE_OK) *reinterpret_cast<File*>(file) = {{&kMethods}, path ? path : ""};
  return result;
}

int Delete(sqlite3_vfs*, const char* path, int) {
  if (IsOff()) return SQLITE_IOERR_DELETE;
  const std::lock_guard lock(disk->mutex);
  disk->unsynced.erase(path);
  return disk->real->xDelete(disk->real, path, 0);
}

void Overwrite(const std::string& path, sqlite3_int64 offset, const std::string& bytes) {
  std::fstream(path, std::ios::in | std::ios::out | std::ios::binary).seekp(offset) << bytes;
}

}  // namespace

FaultyDisk::FaultyDisk() : state_(std::make_unique<State>()) {
  disk = state_.get();
  disk->vfs.zName = "faulty";
  disk->vfs.szOsFile += sizeof(File);
  disk->vfs.xOpen = Open;
  disk->vfs.xDelete = Delete;
  sqlite3_vfs_register(&disk->vfs, 1);
}

FaultyDisk::~FaultyDisk() {
  sqlite3_vfs_unregister(&disk->vfs);
  sqlite3_vfs_register(disk->real, 1);
  disk = nullptr;
}

void FaultyDisk::Inject(Fault fault, std::int64_t operations) {
  const std::lock_guard lock(state_->mutex);
  state_->fault = fault;
  state_->countdown = operations > 0 ? operations : -1;
  state_->struck = false;
}

bool FaultyDisk::struck() const {
  const std::lock_guard lock(state_->mutex);
  return state_->struck;
}

void FaultyDisk::Revive(std::uint64_t seed) {
  const std::lock_guard lock(state_->mutex);
  const bool was_off = state_->Active(Fault::kPowerLoss);
  state_->fault.reset();
  if (!was_off) return;
  std::mt19937_64 random(seed);
  for (const auto& [path, changes] : state_->unsynced) {
    if (!std::filesystem::exists(path)) continue;
    for (const Unsynced& change : changes | std::views::reverse) {
      std::filesystem::resize_file(path, change.size_before);
      Overwrite(path, change.offset, change.before);
    }
    for (const Unsynced& change : changes) {
      if (seed != 0 && random() % 2 == 0) Overwrite(path, change.offset, change.after);
    }
  }
  state_->unsynced.clear();
}

std::int64_t FaultyDisk::sync_count() const {
  const std::lock_guard lock(state_->mutex);
  return state_->sync_count;
}

}  // namespace waypost::test
