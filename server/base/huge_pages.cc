#include "server/base/huge_pages.h"

#include <linux/mman.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <fstream>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

#include "server/base/memory_budget.h"

namespace waypost {
namespace {

constexpr std::uintptr_t kHugePageBytes = 2 << 20;
// The TLB covers less than this without huge pages.
constexpr std::size_t kMinScannedBytes = 8 << 20;

void AddToScopeCount(int increment) {
  static const bool kWasDisabled = prctl(PR_GET_THP_DISABLE, 0L, 0L, 0L, 0L) > 0;
  if (kWasDisabled) return;  // The operator's choice.
  static std::mutex mutex;
  static int scope_count = 0;
  const std::lock_guard lock(mutex);
  scope_count += increment;
  prctl(PR_SET_THP_DISABLE, scope_count == 0 ? 1L : 0L, 0L, 0L, 0L);
}

[[gnu::constructor]] void DisableHugePagesAtStart() { AddToScopeCount(0); }

void CollapseIfDense(void* huge_page) {
  std::vector<unsigned char> residency(kHugePageBytes / getpagesize());
  if (mincore(huge_page, kHugePageBytes, residency.data()) != 0 ||
      std::ranges::count(residency, 0) > std::ssize(residency) / 8)
    return;
  const HugePageScope scope;
  madvise(huge_page, kHugePageBytes, MADV_COLLAPSE);
}

}  // namespace

HugePageScope::HugePageScope() { AddToScopeCount(1); }
HugePageScope::~HugePageScope() { AddToScopeCount(-1); }

void CollapseDensePages(std::size_t new_bytes) {
  // A scan visits the whole heap, so it waits for growth in proportion.
  static std::atomic<std::size_t> unscanned_bytes = 0;
  unscanned_bytes += new_bytes;
  if (unscanned_bytes < std::max(kMinScannedBytes, GetResidentBytes() / 8)) return;
  unscanned_bytes = 0;
  PurgeFreePages();
  std::ifstream mappings("/proc/self/maps");
  // Each line is "BEGIN-END PERMISSIONS OFFSET DEVICE INODE [NAME]".
  for (std::string line; std::getline(mappings, line);) {
    if (!line.contains(" rw-p ") || !line.ends_with(" 00:00 0 ")) continue;
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    (std::istringstream(line) >> std::hex >> begin).ignore() >> end;
    for (begin += -begin % kHugePageBytes; begin + kHugePageBytes <= end; begin += kHugePageBytes)
      CollapseIfDense(reinterpret_cast<void*>(begin));  // NOLINT(performance-no-int-to-ptr)
  }
}

}  // namespace waypost
