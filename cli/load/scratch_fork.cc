#include "cli/load/scratch_fork.h"

#include <algorithm>
#include <cstddef>
#include <random>

#include "absl/memory/memory.h"
#include "absl/strings/str_format.h"
#include "common/limits.h"
#include "common/status_macros.h"

namespace waypost::cli {
namespace {

constexpr absl::Duration kForkPatience = absl::Seconds(5);

}  // namespace

absl::StatusOr<std::unique_ptr<ScratchFork>> ScratchFork::Create(const Client& client,
                                                                 const std::string& source,
                                                                 std::uint64_t version) {
  const std::string suffix = absl::StrFormat(".load-%08x", std::random_device()());
  // A token may grant only the names with some prefix. The cut must not split a UTF-8 character.
  std::size_t kept = std::min(source.size(), kMaxGraphNameBytes - suffix.size());
  while (kept > 0 && (source[kept] & 0xC0) == 0x80) --kept;
  const std::string name = source.substr(0, kept) + suffix;
  ASSIGN_OR_RETURN(
      const auto forked,
      client.ForkGraph(source, name, {.at = AtVersion(version), .lease = absl::Minutes(1)}));
  auto fork = absl::WrapUnique(new ScratchFork(client, name, forked.version()));
  ASSIGN_OR_RETURN(fork->lease_, client.HoldLease(name));
  return fork;
}

absl::StatusOr<std::unique_ptr<ScratchFork>> ScratchFork::Fork(std::uint64_t version) const {
  auto fork = Create(client_.WithTimeout(kForkPatience), name_, version);
  if (fork.ok()) (*fork)->delete_failed_ = delete_failed_;
  return fork;
}

ScratchFork::~ScratchFork() {
  lease_.reset();
  if (*delete_failed_) return;
  *delete_failed_ = !client_.WithTimeout(kForkPatience).DeleteGraph(name_).ok();
}

}  // namespace waypost::cli
