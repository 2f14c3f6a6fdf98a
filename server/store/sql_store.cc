#include "server/store/sql_store.h"

#include <algorithm>
#include <ranges>

#include "absl/cleanup/cleanup.h"
#include "server/store/codec.h"

namespace waypost {

absl::StatusOr<WorldPtr> SqlStore::ReadRoot(StepId step, const Deadline& deadline) {
  ASSIGN_OR_RETURN(EncodedRoot root,
                   Select([&](SqlConnection& db) { return SelectRoot(db, step, deadline); }));
  return std::move(root).Decode(deadline);
}

absl::StatusOr<std::shared_ptr<const GraphSchema>> SqlStore::ReadSchema(StepId step) {
  return Select([&](SqlConnection& db) { return SelectSchema(db, step); });
}

absl::StatusOr<Delta> SqlStore::ReadDelta(StepId step) {
  return Select([&](SqlConnection& db) { return SelectDelta(db, step); });
}

absl::StatusOr<StepId> SqlStore::Stage(const World& world, const Deadline& deadline) {
  return StageContent(world, deadline);
}

void SqlStore::Discard(StepId staged) {
  const std::lock_guard lock(mutex_);
  if (staged_.erase(staged) > 0) garbage_.push_back(Integer(staged));
}

absl::Status SqlStore::Commit(const std::string& graph, std::span<const Write> writes) {
  return CommitAfter([](SqlConnection&) { return absl::OkStatus(); }, graph, writes);
}

absl::Status SqlStore::Trim(const std::map<std::string, Version>& oldest_kept,
                            std::size_t kept_receipts, const Deadline& deadline) {
  const std::lock_guard trimming(trim_mutex_);
  RETURN_IF_ERROR(TrimVersions(oldest_kept, deadline));
  RETURN_IF_ERROR(TrimReceipts(kept_receipts, deadline));
  RETURN_IF_ERROR(FreeSteps(deadline));
  std::unique_lock lock(mutex_);
  const ContentIds garbage = garbage_;
  lock.unlock();
  RETURN_IF_ERROR(FreeParts(garbage, deadline));
  lock.lock();
  garbage_.erase(garbage_.begin(), garbage_.begin() + std::ssize(garbage));
  return absl::OkStatus();
}

absl::Status SqlStore::Squash(StepId parent, std::span<const StepId> run, const Delta& delta) {
  ASSIGN_OR_RETURN(const StepId staged, StageContent(delta, Deadline()));
  const absl::Cleanup unless_taken = [&] { Discard(staged); };
  return Rewrite(parent, run, staged);
}

absl::Status SqlStore::Squash(std::span<const StepId> run, StepId staged) {
  return Rewrite(std::nullopt, run, staged);
}

absl::Status SqlStore::CommitAfter(SqlWork first, const std::string& graph,
                                   std::span<const Write> writes) {
  // Encoded here, so that other writers need not wait for it.
  std::vector<std::vector<std::string>> parts(writes.size());
  for (std::size_t i = 0; i < writes.size(); ++i) {
    if (writes[i].is_renewal || writes[i].origin != Origin::kEdited) continue;
    RETURN_IF_ERROR(Encode(*writes[i].delta, [&](std::string part) {
      parts[i].push_back(std::move(part));
      return absl::OkStatus();
    }));
  }
  RETURN_IF_ERROR(Transact([&](SqlConnection& db) {
    RETURN_IF_ERROR(first(db));
    for (std::size_t i = 0; i < writes.size(); ++i) {
      if (writes[i].is_renewal) continue;
      RETURN_IF_ERROR(AddStep(db, writes[i], parts[i]));
      RETURN_IF_ERROR(RecordWrite(db, graph, writes[i]));
    }
    return absl::OkStatus();
  }));
  const std::lock_guard lock(mutex_);
  for (const Write& write : writes) {
    if (write.origin == Origin::kCreated) staged_.erase(write.step);
  }
  return absl::OkStatus();
}

absl::Status SqlStore::Drain(
    std::size_t count, const Deadline& deadline,
    absl::FunctionRef<absl::StatusOr<std::int64_t>(SqlConnection&, std::size_t)> erase) {
  for (std::size_t first = 0, next = 0; first < count; first = next) {
    RETURN_IF_ERROR(deadline.Check());
    RETURN_IF_ERROR(Transact([&](SqlConnection& db) -> absl::Status {
      next = first;
      for (std::int64_t spent = 0; spent < kSliceCost && next < count;) {
        ASSIGN_OR_RETURN(const std::int64_t cost, erase(db, next));
        if (cost == 0) ++next;
        spent += std::max<std::int64_t>(cost, 1);
      }
      return absl::OkStatus();
    }));
  }
  return absl::OkStatus();
}

SqlStore::ContentIds SqlStore::ListStaged() {
  const std::lock_guard lock(mutex_);
  ContentIds ids;
  for (const auto& [step, content] : staged_) ids.push_back(content.id);
  return ids;
}

template <typename T>
absl::StatusOr<StepId> SqlStore::StageContent(const T& value, const Deadline& deadline) {
  Content content{.id = Integer(NewStep()), .changes = Integer(CountChanges(value))};
  std::size_t bytes = 0;
  absl::Status status = Encode(value, [&](const std::string& part) {
    RETURN_IF_ERROR(deadline.Check());
    bytes += part.size();
    return StagePart(content.id, content.parts++, part, bytes);
  });
  const std::lock_guard lock(mutex_);
  if (!status.ok()) {
    garbage_.push_back(content.id);
    return status;
  }
  staged_.emplace(StepId{content.id}, content);
  return StepId{content.id};
}

absl::StatusOr<Content> SqlStore::TakeStaged(SqlConnection& db, StepId id) {
  std::unique_lock lock(mutex_);
  const auto found = staged_.find(id);
  if (found == staged_.end()) {
    return absl::AbortedError(absl::StrCat("step ", Integer(id), " is not staged"));
  }
  const Content content = found->second;
  lock.unlock();
  RETURN_IF_ERROR(Adopt(db, content));
  return content;
}

absl::Status SqlStore::AddStep(SqlConnection& db, const Write& write,
                               const std::vector<std::string>& parts) {
  if (write.origin == Origin::kCreated) {
    ASSIGN_OR_RETURN(const Content content, TakeStaged(db, write.step));
    return InsertStep(db, {write.step, std::nullopt, content});
  }
  if (write.origin != Origin::kEdited) return absl::OkStatus();
  Content content{.id = Integer(write.step), .changes = Integer(CountChanges(*write.delta))};
  for (const std::string& part : parts) {
    RETURN_IF_ERROR(InsertPart(db, content.id, content.parts++, part));
  }
  return InsertStep(db, {write.step, write.parent, content});
}

absl::Status SqlStore::Rewrite(std::optional<StepId> parent, std::span<const StepId> run,
                               StepId staged) {
  ContentIds freed;
  RETURN_IF_ERROR(Transact([&](SqlConnection& db) -> absl::Status {
    ASSIGN_OR_RETURN(const Content content, TakeStaged(db, staged));
    ASSIGN_OR_RETURN(freed, ReplaceRun(db, run, parent, content));
    return Disown(db, freed);
  }));
  const std::lock_guard lock(mutex_);
  staged_.erase(staged);
  garbage_.insert(garbage_.end(), freed.begin(), freed.end());
  return absl::OkStatus();
}

// A graph keeps its latest version, whatever is asked.
absl::Status SqlStore::TrimVersions(const std::map<std::string, Version>& oldest_kept,
                                    const Deadline& deadline) {
  const std::vector<std::pair<std::string, Version>> kept(oldest_kept.begin(), oldest_kept.end());
  return Drain(kept.size(), deadline, [&](SqlConnection& db, std::size_t i) {
    return db.Change(
        "DELETE FROM versions WHERE graph = ?1 AND version < (SELECT min(bound) FROM ("
        "SELECT CAST(?2 AS BIGINT) AS bound UNION ALL "
        "SELECT max(version) FROM versions WHERE graph = ?1 UNION ALL "
        "SELECT min(version) + ?3 FROM versions WHERE graph = ?1) AS bounds)",
        {kept[i].first, Integer(std::min<Version>(kept[i].second, INT64_MAX)), kSliceCost});
  });
}

absl::Status SqlStore::TrimReceipts(std::size_t kept, const Deadline& deadline) {
  return Drain(1, deadline, [&](SqlConnection& db, std::size_t) {
    return db.Change(
        "DELETE FROM receipts WHERE id <= (SELECT min(bound) FROM ("
        "SELECT max(id) - ? AS bound FROM receipts UNION ALL "
        "SELECT min(id) + ? FROM receipts) AS bounds)",
        {Integer(std::min<std::size_t>(kept, INT64_MAX)), kSliceCost});
  });
}

absl::Status SqlStore::FreeSteps(const Deadline& deadline) {
  ASSIGN_OR_RETURN(const std::vector<StepId> unneeded, Select(SelectUnneededSteps));
  ContentIds freed;
  for (std::size_t first = 0; first < unneeded.size(); first += kSliceCost) {
    RETURN_IF_ERROR(deadline.Check());
    RETURN_IF_ERROR(Transact([&](SqlConnection& db) {
      freed.clear();
      // Any of them may have been forked or squashed since.
      for (const StepId id : std::span(unneeded).subspan(first) | std::views::take(kSliceCost)) {
        RETURN_IF_ERROR(DeleteStepIfUnused(db, id, freed));
      }
      return Disown(db, freed);
    }));
    const std::lock_guard lock(mutex_);
    garbage_.insert(garbage_.end(), freed.begin(), freed.end());
  }
  return absl::OkStatus();
}

}  // namespace waypost
