// What the server counts, in Prometheus's text format. No label holds a caller's text.

#ifndef WAYPOST_SERVER_TRANSPORT_METRICS_H_
#define WAYPOST_SERVER_TRANSPORT_METRICS_H_

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"

namespace waypost {

// Thread-safe, once its methods and gauges have been added.
class Metrics {
 public:
  class Method {
   public:
    Method(Metrics& metrics, std::string name);

    void Record(absl::StatusCode code, double seconds) const;

   private:
    prometheus::Counter& GetCounter(absl::StatusCode code) const;

    prometheus::Family<prometheus::Counter>& calls_;
    std::string name_;
    prometheus::Counter& successes_;
    prometheus::Histogram& seconds_;
  };

  Metrics();

  // `read` is called for each scrape.
  void AddGauge(const std::string& name, const std::string& help, std::function<double()> read,
                const prometheus::Labels& labels = {});

  // As Call::count_path.
  void CountPath(int outcome, bool is_plain_search) {
    outcomes_[outcome]->Increment();
    if (is_plain_search) plain_searches_.Increment();
  }

  std::string Render() const;

 private:
  prometheus::Registry registry_;
  prometheus::Counter& plain_searches_;
  std::vector<prometheus::Counter*> outcomes_;  // By v1::Outcome.
  std::vector<std::pair<prometheus::Gauge*, std::function<double()>>> gauges_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_TRANSPORT_METRICS_H_
