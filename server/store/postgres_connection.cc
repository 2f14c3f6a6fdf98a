#include "server/store/postgres_connection.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/status_macros.h"

namespace waypost {
namespace {

using std::chrono::milliseconds;

constexpr Oid kBigint = 20;
constexpr Oid kDouble = 701;
constexpr char kReadOnlyState[] = "25006";

// Every statement is written for an index, and a cached plan may date from when its table was
// empty. Hence no sequential scans, and no JIT, which the penalty on those would set off.
constexpr char kSessionSettings[] = R"(
  SET search_path = waypost;
  SET idle_in_transaction_session_timeout = %d; SET lock_timeout = %d; SET statement_timeout = %d;
  SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 1; SET tcp_keepalives_count = 5;
  SET enable_seqscan = off; SET jit = off; SET client_min_messages = warning;
  SELECT set_config('synchronous_commit', CASE current_setting('synchronous_commit')
    WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, false))";

absl::Status Unreachable(std::string reason) {
  std::ranges::replace_if(reason, absl::ascii_isspace, ' ');
  absl::RemoveExtraAsciiWhitespace(&reason);
  return absl::UnavailableError(absl::StrCat("the database cannot be reached: ", reason));
}

absl::Status ToStatus(const PGresult* result) {
  if (PQresultStatus(result) != PGRES_FATAL_ERROR) return absl::OkStatus();
  const char* code = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char* message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  if (!code || !message) return Unreachable(PQresultErrorMessage(result));
  const std::string_view state = code;
  if (state.starts_with("23")) {
    return absl::AbortedError(absl::StrCat("another write came first: ", message));
  }
  if (state == "53100") return absl::ResourceExhaustedError("the database's disk is full");
  if (state == "XX001" || state == "XX002") {
    return absl::DataLossError(absl::StrCat("the store is damaged: ", message));
  }
  return absl::UnavailableError(absl::StrCat("the database failed: ", message));
}

// Spells the parameters $1, $2 and so on.
std::string Translate(const char* sql) {
  std::string text;
  for (int count = 0; *sql != '\0'; ++sql) {
    text += *sql == '?' ? '$' : *sql;
    if (*sql == '?' && !absl::ascii_isdigit(sql[1])) absl::StrAppend(&text, ++count);
  }
  return text;
}

// Gathers values as libpq takes them. Numbers go as text, and so fit whichever type is inferred.
struct Parameters {
  explicit Parameters(std::size_t count) { numbers.reserve(count); }

  void operator()(std::monostate) { Add(nullptr, 0, false); }
  void operator()(std::int64_t number) {
    Add(numbers.emplace_back(absl::StrCat(number)).c_str(), 0, false);
  }
  void operator()(double number) {
    Add(numbers.emplace_back(absl::StrFormat("%.17g", number + 0.0)).c_str(), 0, false);
  }
  void operator()(const std::string& text) { Add(text.data(), text.size(), true); }
  void operator()(SqlConnection::Blob blob) { (*this)(*blob.bytes); }

  void Add(const char* value, int length, bool binary) {
    values.push_back(value);
    lengths.push_back(length);
    formats.push_back(binary ? 1 : 0);
  }

  std::vector<std::string> numbers;  // Never grows past what is reserved, so `values` stay valid.
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;
};

absl::Status VisitRows(PGresult* result, SqlConnection::Visitor visit) {
  std::vector<std::string_view> row(PQnfields(result));
  for (int i = 0; i < PQntuples(result); ++i) {
    for (int column = 0; column < std::ssize(row); ++column) {
      char* bytes = PQgetvalue(result, i, column);
      const int size = PQgetlength(result, i, column);
      const Oid type = PQftype(result, column);
      if (type == kBigint || type == kDouble) std::reverse(bytes, bytes + size);  // Big-endian.
      row[column] = std::string_view(bytes, size);
    }
    RETURN_IF_ERROR(visit(row));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<PostgresConnection>> PostgresConnection::Open(
    const std::string& url, milliseconds patience) {
  // Later ones win, so the URL overrides those before it.
  const std::pair<const char*, const char*> options[] = {{"connect_timeout", "3"},
                                                         {"keepalives_idle", "5"},
                                                         {"keepalives_interval", "1"},
                                                         {"keepalives_count", "5"},
                                                         {"target_session_attrs", "read-write"},
                                                         {"fallback_application_name", "waypost"},
                                                         {"dbname", url.c_str()},
                                                         {"client_encoding", "UTF8"},
                                                         {nullptr, nullptr}};
  std::vector<const char*> names;
  std::vector<const char*> values;
  for (const auto& [name, value] : options) {
    names.push_back(name);
    values.push_back(value);
  }
  PGconn* raw = PQconnectdbParams(names.data(), values.data(), /*expand_dbname=*/1);
  std::unique_ptr<PostgresConnection> db(new PostgresConnection(raw, patience));
  if (db->is_lost() || PQsetnonblocking(raw, 1) != 0) return Unreachable(PQerrorMessage(raw));
  const auto record_warning = [](void* self, const PGresult* notice) {
    const char* const severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);
    if (severity != nullptr && std::string_view(severity) == "WARNING")
      static_cast<PostgresConnection*>(self)->warning_ =
          PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY);
  };
  PQsetNoticeReceiver(raw, record_warning, db.get());
  const std::int64_t limit = patience.count();
  RETURN_IF_ERROR(
      db->RunScript(absl::StrFormat(kSessionSettings, limit * 3 / 5, limit * 4 / 5, limit)));
  return db;
}

absl::Status PostgresConnection::RunScript(const std::string& script) {
  return Finish(PQsendQuery(connection_.get(), script.c_str())).status();
}

absl::Status PostgresConnection::Commit() {
  warning_.reset();
  RETURN_IF_ERROR(RunScript("COMMIT"));
  if (!warning_) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat("the database did not confirm the commit: ", *warning_));
}

std::string PostgresConnection::GetLocalHost() const {
  sockaddr_storage storage = {};
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> host{};
  getsockname(PQsocket(connection_.get()), address, &size);
  if (storage.ss_family == AF_UNIX) return "127.0.0.1";
  getnameinfo(address, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  return storage.ss_family == AF_INET6 ? absl::StrCat("[", host.data(), "]") : host.data();
}

void PostgresConnection::AwaitNotification(milliseconds timeout) {
  const auto take_all = [&] {
    bool any = false;
    for (; PGnotify* notification = PQnotifies(connection_.get()); any = true)
      PQfreemem(notification);
    return any;
  };
  if (!take_all() && !is_lost() && Poll(POLLIN, timeout)) take_all();
}

absl::StatusOr<std::int64_t> PostgresConnection::Execute(const char* sql, Values values,
                                                         std::optional<std::int64_t> checksum,
                                                         Visitor visit) {
  ASSIGN_OR_RETURN(const char* name, Prepare(sql));
  Parameters bound(values.size() + 1);
  for (const Value& value : values) std::visit(bound, value);
  if (checksum) bound(*checksum);
  ASSIGN_OR_RETURN(
      const Result result,
      Finish(PQsendQueryPrepared(connection_.get(), name, bound.values.size(), bound.values.data(),
                                 bound.lengths.data(), bound.formats.data(), /*resultFormat=*/1)));
  RETURN_IF_ERROR(VisitRows(result.get(), visit));
  return std::strtoll(PQcmdTuples(result.get()), nullptr, 10);
}

absl::StatusOr<const char*> PostgresConnection::Prepare(const char* sql) {
  if (!statements_.contains(sql)) {
    const std::string name = absl::StrCat("s", statements_.size());
    RETURN_IF_ERROR(
        Finish(PQsendPrepare(connection_.get(), name.c_str(), Translate(sql).c_str(), 0, nullptr))
            .status());
    statements_[sql] = name;
  }
  return statements_[sql].c_str();
}

absl::StatusOr<PostgresConnection::Result> PostgresConnection::Finish(int sent) {
  PGconn* connection = connection_.get();
  if (!connection) return Unreachable("the connection was lost");
  Result last(nullptr, PQclear);
  absl::Status status;
  while (true) {
    const int unsent = sent == 1 ? PQflush(connection) : -1;
    if (unsent < 0 || is_lost()) return Lose(PQerrorMessage(connection));
    if (unsent > 0 || PQisBusy(connection)) {
      if (!Poll(unsent > 0 ? POLLIN | POLLOUT : POLLIN, patience_)) {
        return Lose(absl::StrCat("no answer in ", patience_.count(), " ms"));
      }
    } else if (PGresult* next = PQgetResult(connection)) {
      last.reset(next);
      status.Update(ToStatus(next));
      // After a switchover, only a new connection finds the host that accepts writes.
      const char* const state = PQresultErrorField(next, PG_DIAG_SQLSTATE);
      if (state != nullptr && std::string_view(state) == kReadOnlyState)
        return Lose("it has become read-only");
    } else {
      break;
    }
  }
  RETURN_IF_ERROR(status);
  return last;
}

bool PostgresConnection::Poll(int events, milliseconds timeout) {
  pollfd socket{.fd = PQsocket(connection_.get()), .events = static_cast<std::int16_t>(events)};
  const int ready = poll(&socket, 1, timeout.count());
  if (ready <= 0) return ready < 0 && errno == EINTR;
  PQconsumeInput(connection_.get());  // A failure shows in is_lost().
  return true;
}

absl::Status PostgresConnection::Lose(const std::string& reason) {
  connection_.reset();
  return Unreachable(reason);
}

}  // namespace waypost
