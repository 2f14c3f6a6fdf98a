#include "server/store/postgres_writer.h"

#include "common/status_macros.h"
#include "server/store/postgres_schema.h"

namespace waypost {

absl::Status PostgresWriter::Write(SqlWork work) {
  Job own{.work = work};
  combiner_.Run(own, [&](std::span<Job* const> jobs) {
    const absl::Status status =
        pool_.Transact([&](SqlConnection& db) { return RunJobs(db, jobs); });
    if (status.ok()) return;
    for (Job* job : jobs) job->status = status;
  });
  return own.status;
}

absl::Status PostgresWriter::RunJobs(SqlConnection& db, std::span<Job* const> jobs) {
  RETURN_IF_ERROR(LockStore(db));
  if (jobs.size() == 1) return jobs.front()->work(db);
  for (Job* job : jobs) {
    RETURN_IF_ERROR(
        db.RunScript(job == jobs.front() ? "SAVEPOINT job" : "RELEASE job; SAVEPOINT job"));
    job->status = job->work(db);
    if (!job->status.ok()) RETURN_IF_ERROR(db.RunScript("ROLLBACK TO job"));
  }
  return absl::OkStatus();
}

}  // namespace waypost
