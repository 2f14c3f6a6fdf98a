#include "server/base/memory_budget.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

// jemalloc's control function. Null under another allocator.
extern "C" [[gnu::weak]] int mallctl(const char*, void*, std::size_t*, void*, std::size_t);

namespace waypost {
namespace {

constexpr std::chrono::milliseconds kMeasurementLifetime(1);
constexpr std::chrono::milliseconds kPollPeriod(20);
constexpr std::chrono::seconds kMaxWait(10);

}  // namespace

void PurgeFreePages() {
  // 4096 is MALLCTL_ARENAS_ALL.
  if (mallctl != nullptr) mallctl("arena.4096.purge", nullptr, nullptr, nullptr, 0);
}

std::size_t GetResidentBytes() {
  static const int kFile = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  std::array<char, 128> text{};
  if (pread(kFile, text.data(), text.size() - 1, 0) <= 0) return 0;
  char* second = nullptr;
  std::strtoull(text.data(), &second, 10);
  return std::strtoull(second, nullptr, 10) * getpagesize();
}

std::size_t GetMemoryLimit() {
  auto limit = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  std::ifstream groups("/proc/self/cgroup");
  // Each line is "ID:CONTROLLERS:PATH". Version 2 names no controller.
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (!controllers.empty() && controllers != "memory") continue;
    for (std::filesystem::path group = path;; group = group.parent_path()) {
      std::ifstream file(
          absl::StrCat("/sys/fs/cgroup/", controllers, group.string(),
                       controllers.empty() ? "/memory.max" : "/memory.limit_in_bytes"));
      if (std::size_t bytes = 0; file >> bytes) limit = std::min(limit, bytes);
      if (!group.has_relative_path()) break;
    }
  }
  return limit;
}

std::size_t MemoryBudget::GetAvailableBytes(MemoryClass memory_class) const {
  if (bytes_ == SIZE_MAX) return SIZE_MAX;
  const std::size_t used = GetRecentResidentBytes() + reserved_bytes_;
  return GetLimit(memory_class) - std::min(GetLimit(memory_class), used);
}

absl::StatusOr<MemoryBudget::Reservation> MemoryBudget::Reserve(
    const Request& request, absl::FunctionRef<absl::Status()> check_deadline) {
  const std::size_t limit = GetLimit(request.memory_class);
  const Clock::time_point wait_until = Clock::now() + kMaxWait;
  for (bool may_fit = request.bytes <= limit; may_fit;) {
    Evict(request.memory_class, request.bytes);
    std::unique_lock lock(mutex_);
    // Reserved memory that is already resident counts twice, which delays others but is safe.
    const std::size_t reserved = request.holds_reservation ? 0 : reserved_bytes_.load();
    if (MeasureResidentBytes() + reserved + request.bytes <= limit)
      return AddReservation(request.bytes);
    may_fit = !request.holds_reservation && reservation_count_ > 0 && Clock::now() < wait_until;
    if (may_fit) released_.wait_for(lock, kPollPeriod);
    lock.unlock();
    if (absl::Status status = check_deadline(); !status.ok()) return status;
  }
  return absl::ResourceExhaustedError(absl::StrFormat(
      "this%s would exceed the server's memory budget: %d MiB are in use, and such work may use %d "
      "of the %d MiB; retry later, delete a graph, or raise --memory-budget",
      request.bytes >> 20 > 0 ? absl::StrCat(" needs ", request.bytes >> 20, " MiB, which") : "",
      resident_bytes_ >> 20, limit >> 20, bytes_ >> 20));
}

absl::Status MemoryBudget::Check(const Request& request,
                                 absl::FunctionRef<absl::Status()> check_deadline) {
  if (GetAvailableBytes(request.memory_class) > request.bytes) return absl::OkStatus();
  return Reserve(request, check_deadline).status();
}

bool MemoryBudget::Evict(MemoryClass memory_class, std::size_t bytes) {
  const std::size_t limit = GetLimit(memory_class);
  if (MeasureResidentBytes() + bytes <= limit) return true;
  const std::lock_guard lock(eviction_mutex_);
  for (auto evictor = evictors_.begin();;) {
    PurgeFreePages();
    const std::size_t needed = MeasureResidentBytes() + bytes;
    if (needed <= limit || evictor == evictors_.end()) return needed <= limit;
    if (!(*evictor)(needed - limit)) ++evictor;
  }
}

MemoryBudget::Reservation MemoryBudget::MarkTransient() {
  const std::lock_guard lock(mutex_);
  return AddReservation(0);
}

MemoryBudget::Reservation MemoryBudget::AddReservation(std::size_t bytes) {
  reserved_bytes_ += bytes;
  ++reservation_count_;
  return {this, [bytes](MemoryBudget* budget) {
            const std::lock_guard lock(budget->mutex_);
            budget->reserved_bytes_ -= bytes;
            --budget->reservation_count_;
            if (bytes > 0) budget->released_.notify_all();
          }};
}

std::size_t MemoryBudget::GetRecentResidentBytes() const {
  return Clock::now() - measured_at_.load() < kMeasurementLifetime ? resident_bytes_.load()
                                                                   : MeasureResidentBytes();
}

std::size_t MemoryBudget::GetLimit(MemoryClass memory_class) const {
  return std::min(bytes_, SIZE_MAX / 2) / 100 * std::to_underlying(memory_class);
}

std::size_t MemoryBudget::MeasureResidentBytes() const {
  const std::size_t bytes = bytes_ == SIZE_MAX ? 0 : GetResidentBytes();
  resident_bytes_ = bytes;
  measured_at_ = Clock::now();
  return bytes;
}

}  // namespace waypost
