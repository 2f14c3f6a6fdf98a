// waypost-server: reads its flags, serves, and drains on SIGINT or SIGTERM.

#include <chrono>
#include <csignal>
#include <functional>
#include <future>
#include <iostream>
#include <memory>
#include <mutex>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "absl/synchronization/mutex.h"
#include "common/status_macros.h"
#include "server/base/listener.h"
#include "server/base/log.h"
#include "server/catalog/background_tasks.h"
#include "server/flags.h"
#include "server/index/fork_join.h"
#include "server/store/open.h"
#include "server/store/postgres_url.h"
#include "server/transport/grpc/peer_probe.h"

namespace waypost {
namespace {

// The pages that probes and Prometheus read. They are up before the graphs are loaded. Thread-safe.
class StatusPages {
 public:
  // Both are null while the server is not serving.
  void Attach(const Catalog* catalog, const Metrics* metrics) {
    const std::lock_guard lock(mutex_);
    catalog_ = catalog;
    metrics_ = metrics;
  }

  bool IsReady() {
    const std::lock_guard lock(mutex_);
    return catalog_ != nullptr && !is_draining && !catalog_->IsLoading() &&
           catalog_->commit_log().IsHealthy();
  }

  void AddTo(http::HttpOptions& options, bool with_metrics) {
    const auto get_readiness = [this](int draining_status) {
      if (IsReady()) return http::Page{.body = "ready\n"};
      return http::Page{.status = is_draining ? draining_status : 503, .body = "not ready\n"};
    };
    options.pages["/healthz"] = [] { return http::Page{.body = "ok\n"}; };
    options.pages["/readyz"] = [=] { return get_readiness(503); };
    options.pages["/drainz"] = [=] { return get_readiness(404); };
    if (!with_metrics) return;
    options.pages["/metrics"] = [this] {
      const std::lock_guard lock(mutex_);
      return http::Page{
          .content_type = "text/plain; version=0.0.4",
          .body = metrics_ ? metrics_->Render() : "# TYPE waypost_ready gauge\nwaypost_ready 0\n"};
    };
  }

  std::atomic<bool> is_draining = false;

 private:
  std::recursive_mutex mutex_;  // Rendering the metrics asks IsReady.
  const Catalog* catalog_ = nullptr;
  const Metrics* metrics_ = nullptr;
};

void AddGauges(Metrics& metrics, Catalog& catalog, StatusPages& status) {
  metrics.AddGauge("waypost_ready", "Whether it takes requests.", [&] { return status.IsReady(); });
  metrics.AddGauge("waypost_graphs", "Graphs in memory.", [&] { return catalog.size(); });
  metrics.AddGauge("waypost_resident_bytes", "Memory in use.", GetResidentBytes);
  metrics.AddGauge("waypost_memory_budget_bytes", "The limit on resident memory.",
                   [&] { return catalog.memory().bytes(); });
  metrics.AddGauge("waypost_shed_connections",
                   "Connections closed so far for lack of descriptors or memory.",
                   GetShedConnectionCount);
  metrics.AddGauge("waypost_replica_lag_seconds",
                   "How long the oldest write of another replica has waited.",
                   [&] { return catalog.commit_log().GetLagSeconds(); });
  metrics.AddGauge("waypost_store_up",
                   "Whether the last commit, or a replica's last heartbeat, succeeded.",
                   [&] { return catalog.commit_log().IsStoreUp(); });
}

void ReportTask(const char* task, const absl::Status& status) {
  Log(status.ok() ? Level::kInfo : Level::kError, task,
      status.ok() ? "it works again" : std::string(status.message()));
}

// Starts nothing if there is no address.
absl::StatusOr<std::unique_ptr<http::HttpServer>> ServeHttp(const char* what,
                                                            std::shared_ptr<grpc::Channel> channel,
                                                            http::HttpOptions options,
                                                            StatusPages& status,
                                                            bool with_metrics) {
  if (options.listen.empty()) return nullptr;
  status.AddTo(options, with_metrics);
  ASSIGN_OR_RETURN(auto server, http::HttpServer::Start(std::move(channel), std::move(options)));
  std::cout << "waypost-server serving " << what << " on " << server->address() << '\n'
            << std::flush;
  return server;
}

// Keeps the health service and lease time in step with the server, until a stop signal comes or
// `loaded` fails.
absl::Status Supervise(Catalog& catalog, Server& server, StatusPages& status,
                       std::future<absl::Status>& loaded, const sigset_t& stop_signals) {
  constexpr timespec kPeriod{.tv_nsec = 50'000'000};
  // A client whose connection was shed needs this long to open another.
  constexpr std::chrono::seconds kReconnectTime(2);
  std::uint64_t shed_count = 0;
  std::chrono::steady_clock::time_point shedding_until;
  while (sigtimedwait(&stop_signals, nullptr, &kPeriod) < 0) {
    if (loaded.valid() && loaded.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
      RETURN_IF_ERROR(loaded.get());
    server.SetHealth(status.IsReady(), catalog.commit_log().IsStoreUp());
    const auto now = std::chrono::steady_clock::now();
    const std::uint64_t previous_count = std::exchange(shed_count, GetShedConnectionCount());
    if (shed_count > previous_count) shedding_until = now + kReconnectTime;
    catalog.SetLeasesPaused(now < shedding_until);
  }
  return absl::OkStatus();
}

absl::Status Serve(Flags& flags) {
  RETURN_IF_ERROR(flags.Load());
  RaiseDescriptorLimit();
  SetIndexThreadCount(flags.server.threads);
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);  // Every thread inherits this.

  StatusPages status;
  ASSIGN_OR_RETURN(
      const auto status_server,
      ServeHttp("status", nullptr, {.listen = flags.status_listen}, status, /*with_metrics=*/true));
  // Checking a large store takes a while, and has nothing to drain.
  const std::string load_failure = absl::StrCat(
      "cannot load the store in ", IsPostgresUrl(flags.store) ? "PostgreSQL" : flags.store, ": ");
  absl::StatusOr<std::unique_ptr<Catalog>> opened;
  {
    const std::jthread stopper([&](const std::stop_token& loaded) {
      const timespec pause{.tv_nsec = 5'000'000};
      while (!loaded.stop_requested()) {
        if (sigtimedwait(&stop_signals, nullptr, &pause) > 0) std::_Exit(0);
      }
    });
    ASSIGN_OR_RETURN(auto store, OpenStore(flags.store));
    opened = Catalog::OpenWithoutLoading(std::move(store), flags.catalog);
    RETURN_IF_ERROR(At(opened.status(), load_failure));
  }
  Catalog& catalog = **opened;
  Metrics metrics;
  ASSIGN_OR_RETURN(const auto server, Server::Start(catalog, metrics, flags.server));
  AddGauges(metrics, catalog, status);
  status.Attach(&catalog, &metrics);
  const absl::Cleanup detach = [&] { status.Attach(nullptr, nullptr); };
  flags.http.deadline = Deadline().WithMemory(catalog.memory(), MemoryClass::kQuery);
  // A port that asks for tokens shows strangers nothing.
  ASSIGN_OR_RETURN(const auto http_server,
                   ServeHttp("HTTP", server->InProcessChannel(), flags.http, status,
                             /*with_metrics=*/flags.server.tokens.empty()));
  std::future<absl::Status> loaded = std::async(std::launch::async, [&] {
    RETURN_IF_ERROR(At(catalog.Load(flags.server.threads), load_failure));
    Log(Level::kInfo, "ready",
        absl::StrCat("serving ", catalog.size(), " graphs on ", server->address()));
    return absl::OkStatus();
  });
  // Destroyed first, which cancels the load.
  const BackgroundTasks background_tasks(
      catalog, ReportTask,
      {.address = flags.peer_address.empty() ? server->address() : flags.peer_address,
       .is_store_up_at = std::bind_front(IsStoreUpAt, std::cref(flags.server)),
       .max_staleness = std::chrono::duration<double>(flags.max_staleness_seconds)});
  std::cout << "waypost-server listening on " << server->address() << '\n' << std::flush;

  RETURN_IF_ERROR(Supervise(catalog, *server, status, loaded, stop_signals));
  status.is_draining = true;
  catalog.SetLeasesPaused(true);
  Log(Level::kInfo, "drain", "finishing the requests that have begun");
  server->Drain(std::chrono::duration<double>(flags.drain_delay_seconds),
                std::chrono::duration<double>(flags.drain_timeout_seconds));
  return absl::OkStatus();
}

}  // namespace
}  // namespace waypost

int main(int argc, char** argv) {
  waypost::Flags flags;
  if (const std::optional<int> exit_status = flags.Parse(argc, argv)) return *exit_status;
  // Debian's Abseil has this debugging aid on, and it slows every lock inside gRPC.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit should fail the write, as a full disk does.
  const absl::Status status = waypost::Serve(flags);
  if (!status.ok()) std::cerr << "waypost-server: " << status.message() << '\n';
  return status.ok() ? 0 : waypost::kExitError;
}
