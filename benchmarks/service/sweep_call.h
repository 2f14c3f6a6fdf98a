// One call of the sweep, in the forms that its interfaces take.

#ifndef WAYPOST_BENCHMARKS_SERVICE_SWEEP_CALL_H_
#define WAYPOST_BENCHMARKS_SERVICE_SWEEP_CALL_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "benchmarks/service/samples.h"
#include "benchmarks/service/sweep_rows.h"
#include "client/client.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"

namespace waypost::benchmark {

struct Call {
  // "/package.Service/Method".
  std::string path() const { return "/" + method->service()->full_name() + "/" + method->name(); }

  const google::protobuf::MethodDescriptor* method = nullptr;  // Null if only the CLI offers it.
  std::vector<std::shared_ptr<google::protobuf::Message>> requests;
  std::vector<std::string> arguments;  // The CLI's. Empty if it has no such command.
  std::string input;                   // Its standard input.
};

// What a row's placeholders stand for.
struct Scene {
  const Sample& sample;
  const Client& client;
  std::string graph;
  std::string directory;
};

// The same `seed` picks the same places, whatever the sample's size. Exits on a faulty row.
Call MakeCall(const Row& row, const Scene& scene, std::uint64_t seed);

std::shared_ptr<google::protobuf::Message> NewMessage(const google::protobuf::Descriptor* type);

std::string RequestJson(const google::protobuf::Message& request);

}  // namespace waypost::benchmark

#endif  // WAYPOST_BENCHMARKS_SERVICE_SWEEP_CALL_H_
