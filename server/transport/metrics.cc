#include "server/transport/metrics.h"

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "prometheus/text_serializer.h"
#include "waypost/v1/navigation_service.pb.h"

namespace waypost {

Metrics::Method::Method(Metrics& metrics, std::string name)
    : calls_(prometheus::BuildCounter()
                 .Name("waypost_calls_total")
                 .Help("Calls, or messages of a stream, that have ended.")
                 .Register(metrics.registry_)),
      name_(std::move(name)),
      successes_(GetCounter(absl::StatusCode::kOk)),
      seconds_(prometheus::BuildHistogram()
                   .Name("waypost_call_seconds")
                   .Help("How long they took, queueing included.")
                   .Register(metrics.registry_)
                   .Add({{"method", name_}},
                        std::vector<double>{2e-5, 5e-5, 1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 5e-3,
                                            0.01, 0.025, 0.05, 0.1, 0.25, 1, 10, 60})) {}

void Metrics::Method::Record(absl::StatusCode code, double seconds) const {
  (code == absl::StatusCode::kOk ? successes_ : GetCounter(code)).Increment();
  seconds_.Observe(seconds);
}

prometheus::Counter& Metrics::Method::GetCounter(absl::StatusCode code) const {
  return calls_.Add({{"method", name_}, {"code", absl::StatusCodeToString(code)}});
}

Metrics::Metrics()
    : plain_searches_(prometheus::BuildCounter()
                          .Name("waypost_plain_searches_total")
                          .Help("Path queries that had no index to answer them.")
                          .Register(registry_)
                          .Add({})),
      outcomes_(v1::Outcome_ARRAYSIZE) {
  auto& paths = prometheus::BuildCounter()
                    .Name("waypost_paths_total")
                    .Help("Path queries, by what they found.")
                    .Register(registry_);
  for (int outcome = 1; outcome <= v1::Outcome_MAX; ++outcome)
    outcomes_[outcome] = &paths.Add({{"outcome", absl::AsciiStrToLower(absl::StripPrefix(
                                                     v1::Outcome_Name(outcome), "OUTCOME_"))}});
}

void Metrics::AddGauge(const std::string& name, const std::string& help,
                       std::function<double()> read, const prometheus::Labels& labels) {
  gauges_.emplace_back(
      &prometheus::BuildGauge().Name(name).Help(help).Register(registry_).Add(labels),
      std::move(read));
}

std::string Metrics::Render() const {
  for (const auto& [gauge, read] : gauges_) gauge->Set(read());
  return prometheus::TextSerializer().Serialize(registry_.Collect());
}

}  // namespace waypost
