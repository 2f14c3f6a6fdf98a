#include "server/store/sql_tables.h"

#include <algorithm>
#include <utility>

#include "common/quote.h"
#include "common/status_macros.h"
#include "server/store/codec.h"

namespace waypost {
namespace {

using Row = SqlConnection::Row;
using Value = SqlConnection::Value;

StepRow ToStep(Row row) {
  return {.id = Field<StepId>(row, 0),
          .parent = OptionalField<StepId>(row, 1),
          .content = {Field(row, 2), Field(row, 3), Field(row, 4)}};
}

absl::Status PutStep(SqlConnection& db, const char* sql, const StepRow& step) {
  return db.Put(sql, {Integer(step.id), step.parent ? Value(Integer(*step.parent)) : Value(),
                      step.content.id, step.content.parts, step.content.changes});
}

absl::StatusOr<Version> SelectHighestDeleted(SqlConnection& db) {
  std::optional<Version> version;
  RETURN_IF_ERROR(db.Get("SELECT * FROM counters WHERE name = 'highest_deleted'", {}, [&](Row row) {
    version = Field<Version>(row, 1);
    return absl::OkStatus();
  }));
  if (!version) return Damaged("the highest deleted version is missing");
  return *version;
}

absl::Status DeleteGraph(SqlConnection& db, const std::string& graph, Version last) {
  RETURN_IF_ERROR(db.Run("DELETE FROM versions WHERE graph = ?", {graph}));
  RETURN_IF_ERROR(db.Run("DELETE FROM leases WHERE graph = ?", {graph}));
  ASSIGN_OR_RETURN(const Version highest, SelectHighestDeleted(db));
  return PutHighestDeleted(db, std::max(highest, last));
}

absl::Status InsertVersion(SqlConnection& db, const std::string& graph, const Write& write) {
  ASSIGN_OR_RETURN(const auto latest,
                   db.Number("SELECT max(version) FROM versions WHERE graph = ?", {graph}));
  if (latest && Integer(write.version - 1) != *latest) {
    return absl::AbortedError(absl::StrCat("version ", write.version, " of ", Quote(graph),
                                           " does not follow the stored version ", *latest));
  }
  RETURN_IF_ERROR(
      db.Put("INSERT INTO versions VALUES (?, ?, ?, ?, ?)",
             {graph, Integer(write.version), Integer(write.step), Integer(*write.origin)}));
  if (!write.lease_seconds) {
    return write.origin == Origin::kCreated ? db.Run("DELETE FROM leases WHERE graph = ?", {graph})
                                            : absl::OkStatus();
  }
  return db.Put(
      "INSERT INTO leases VALUES (?1, ?2, ?3) "
      "ON CONFLICT (graph) DO UPDATE SET seconds = ?2, checksum = ?3",
      {graph, *write.lease_seconds});
}

absl::Status InsertReceipt(SqlConnection& db, const Receipt& receipt) {
  ASSIGN_OR_RETURN(const auto last, db.Number("SELECT max(id) FROM receipts"));
  return db.Put("INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?)",
                {last.value_or(0) + 1, Integer(receipt.key[0]), Integer(receipt.key[1]),
                 Integer(receipt.fingerprint), Integer(receipt.version)});
}

absl::StatusOr<StepRow> SelectStep(SqlConnection& db, StepId id) {
  std::optional<StepRow> step;
  RETURN_IF_ERROR(db.Get("SELECT * FROM steps WHERE id = ?", {Integer(id)}, [&](Row row) {
    step = ToStep(row);
    return absl::OkStatus();
  }));
  if (!step) return absl::AbortedError(absl::StrCat("step ", Integer(id), " is gone"));
  return *step;
}

absl::StatusOr<std::string> SelectPart(SqlConnection& db, std::int64_t content,
                                       std::int64_t number) {
  std::string bytes;
  RETURN_IF_ERROR(db.Get("SELECT * FROM parts WHERE content = ? AND number = ?", {content, number},
                         [&](Row row) {
                           bytes = row[2];
                           return absl::OkStatus();
                         }));
  if (bytes.empty()) return Damaged("part ", number, " of content ", content, " is missing");
  return bytes;
}

absl::StatusOr<StepRow> SelectStepOfKind(SqlConnection& db, StepId id, bool is_delta) {
  ASSIGN_OR_RETURN(const StepRow step, SelectStep(db, id));
  if (step.parent.has_value() == is_delta) return step;
  return absl::AbortedError(
      absl::StrCat("step ", Integer(id), step.parent ? " is a delta" : " is a root"));
}

template <typename T>
absl::StatusOr<T> CheckChangeCount(const StepRow& step, absl::StatusOr<T> value) {
  if (value.ok() && Integer(CountChanges(*value)) != step.content.changes) {
    return Damaged("step ", Integer(step.id), " is not whole");
  }
  return value;
}

// Names `run` the step ?2 and its ancestors, as far up as ?1.
#define WITH_RUN                                                             \
  "WITH RECURSIVE run(id) AS (SELECT id FROM steps WHERE id = ?2 UNION ALL " \
  "SELECT parent FROM steps JOIN run USING (id) WHERE parent >= ?1) "

}  // namespace

Receipt ToReceipt(Row row) {
  return {.key = {Field<std::uint64_t>(row, 0), Field<std::uint64_t>(row, 1)},
          .fingerprint = Field<std::uint64_t>(row, 2),
          .version = Field<Version>(row, 3)};
}

absl::Status PutHighestDeleted(SqlConnection& db, Version version) {
  return db.Put(
      "INSERT INTO counters VALUES (?1, ?2, ?3) "
      "ON CONFLICT (name) DO UPDATE SET value = ?2, checksum = ?3",
      {"highest_deleted", Integer(version)});
}

absl::StatusOr<Manifest> SelectManifest(SqlConnection& db) {
  Manifest manifest;
  RETURN_IF_ERROR(db.Get("SELECT * FROM steps ORDER BY id", {}, [&](Row row) {
    const StepRow step = ToStep(row);
    manifest.steps.push_back(
        {step.id, step.parent, static_cast<std::size_t>(step.content.changes)});
    return absl::OkStatus();
  }));
  RETURN_IF_ERROR(db.Get("SELECT * FROM versions ORDER BY graph, version", {}, [&](Row row) {
    const std::string graph(row[0]);
    std::vector<Manifest::VersionRow>& versions = manifest.graphs[graph].versions;
    const auto version = Field<Version>(row, 1);
    if (!versions.empty() && versions.back().version + 1 != version) {
      return Damaged("version ", version - 1, " of ", Quote(graph), " is missing");
    }
    versions.push_back({version, Field<StepId>(row, 2), Field<Origin>(row, 3)});
    return absl::OkStatus();
  }));
  RETURN_IF_ERROR(db.Get("SELECT * FROM leases", {}, [&](Row row) {
    const auto graph = manifest.graphs.find(std::string(row[0]));
    if (graph == manifest.graphs.end()) return Damaged("a lease has no graph");
    graph->second.lease_seconds = Field<double>(row, 1);
    return absl::OkStatus();
  }));
  ASSIGN_OR_RETURN(manifest.highest_deleted, SelectHighestDeleted(db));
  return manifest;
}

absl::StatusOr<std::vector<Receipt>> SelectReceipts(SqlConnection& db) {
  std::vector<Receipt> receipts;
  std::int64_t last = 0;
  RETURN_IF_ERROR(db.Get("SELECT * FROM receipts ORDER BY id", {}, [&](Row row) {
    if (!receipts.empty() && Field(row, 0) != last + 1) return Damaged("a receipt is missing");
    last = Field(row, 0);
    receipts.push_back(ToReceipt(row.subspan(1)));
    return absl::OkStatus();
  }));
  return receipts;
}

absl::StatusOr<WorldPtr> EncodedRoot::Decode(const Deadline& deadline) && {
  const auto take_part = [&](std::size_t number) { return std::move(parts[number]); };
  return CheckChangeCount(step, DecodeWorld(parts.size(), take_part, deadline));
}

absl::StatusOr<EncodedRoot> SelectRoot(SqlConnection& db, StepId id, const Deadline& deadline) {
  EncodedRoot root{};
  ASSIGN_OR_RETURN(root.step, SelectStepOfKind(db, id, /*is_delta=*/false));
  for (std::int64_t number = 0; number < root.step.content.parts; ++number) {
    RETURN_IF_ERROR(deadline.CheckMemory());
    ASSIGN_OR_RETURN(root.parts.emplace_back(), SelectPart(db, root.step.content.id, number));
  }
  return root;
}

absl::StatusOr<std::shared_ptr<const GraphSchema>> SelectSchema(SqlConnection& db, StepId id) {
  ASSIGN_OR_RETURN(const StepRow step, SelectStepOfKind(db, id, /*is_delta=*/false));
  ASSIGN_OR_RETURN(const std::string part, SelectPart(db, step.content.id, 0));
  return DecodeSchema(part);
}

absl::StatusOr<Delta> SelectDelta(SqlConnection& db, StepId id, std::optional<StepId> parent) {
  ASSIGN_OR_RETURN(const StepRow step, SelectStepOfKind(db, id, /*is_delta=*/true));
  if (parent && step.parent != parent) {
    return absl::AbortedError(absl::StrCat("step ", Integer(id), " has been squashed"));
  }
  const auto select_part = [&](std::size_t number) {
    return SelectPart(db, step.content.id, Integer(number));
  };
  return CheckChangeCount(step, DecodeDelta(step.content.parts, select_part));
}

absl::Status VerifyParts(SqlConnection& db) {
  std::vector<Content> contents;
  RETURN_IF_ERROR(db.Get("SELECT * FROM steps ORDER BY id", {}, [&](Row row) {
    contents.push_back(ToStep(row).content);
    return absl::OkStatus();
  }));
  for (const Content& content : contents) {
    for (std::int64_t number = 0; number < content.parts; ++number)
      RETURN_IF_ERROR(SelectPart(db, content.id, number).status());
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<StepId>> SelectUnneededSteps(SqlConnection& db) {
  static constexpr char kSql[] = R"(
    WITH RECURSIVE needed(id) AS (
      SELECT step FROM versions UNION
      SELECT parent FROM steps JOIN needed USING (id) WHERE parent IS NOT NULL)
    SELECT id FROM steps EXCEPT SELECT id FROM needed ORDER BY id DESC)";
  std::vector<StepId> steps;
  RETURN_IF_ERROR(db.Run(kSql, {}, [&](Row row) {
    steps.push_back(Field<StepId>(row, 0));
    return absl::OkStatus();
  }));
  return steps;
}

absl::Status InsertPart(SqlConnection& db, std::int64_t content, std::int64_t number,
                        const std::string& bytes) {
  return db.Put("INSERT INTO parts VALUES (?, ?, ?, ?)",
                {content, number, SqlConnection::Blob{&bytes}});
}

absl::Status InsertStep(SqlConnection& db, const StepRow& step) {
  return PutStep(db, "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)", step);
}

absl::Status DeleteStepIfUnused(SqlConnection& db, StepId id, std::vector<std::int64_t>& freed) {
  static constexpr char kSql[] = R"(
    DELETE FROM steps WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM versions WHERE step = ?1)
      AND NOT EXISTS (SELECT 1 FROM steps WHERE parent = ?1) RETURNING *)";
  return db.Get(kSql, {Integer(id)}, [&](Row row) {
    freed.push_back(ToStep(row).content.id);
    return absl::OkStatus();
  });
}

// Three statements however long the run, since other writes wait for each round trip.
absl::StatusOr<std::vector<std::int64_t>> ReplaceRun(SqlConnection& db, std::span<const StepId> run,
                                                     std::optional<StepId> parent,
                                                     const Content& content) {
  if (run.empty()) return absl::AbortedError("the run is empty");
  std::vector<StepRow> old;
  RETURN_IF_ERROR(db.Get(WITH_RUN
                         "SELECT * FROM steps WHERE id IN (SELECT id FROM run) ORDER BY id",
                         {Integer(run.front()), Integer(run.back())}, [&](Row row) {
                           old.push_back(ToStep(row));
                           return absl::OkStatus();
                         }));
  if (!std::ranges::equal(old, run, {}, &StepRow::id) || (parent && old.front().parent != parent)) {
    return absl::AbortedError("the run is broken");
  }
  RETURN_IF_ERROR(PutStep(db,
                          "UPDATE steps SET (parent, content, parts, changes, checksum) = "
                          "(?2, ?3, ?4, ?5, ?6) WHERE id = ?1",
                          {run.back(), parent, content}));
  if (run.size() > 1) {
    RETURN_IF_ERROR(db.Run(WITH_RUN "DELETE FROM steps WHERE id IN (SELECT id FROM run)",
                           {Integer(run.front()), Integer(run[run.size() - 2])}));
  }
  std::vector<std::int64_t> freed;
  freed.reserve(old.size());
  for (const StepRow& step : old) freed.push_back(step.content.id);
  return freed;
}

absl::Status RecordWrite(SqlConnection& db, const std::string& graph, const Write& write) {
  RETURN_IF_ERROR(write.origin ? InsertVersion(db, graph, write)
                               : DeleteGraph(db, graph, write.version));
  return write.receipt ? InsertReceipt(db, *write.receipt) : absl::OkStatus();
}

}  // namespace waypost
