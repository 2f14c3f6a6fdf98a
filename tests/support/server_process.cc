#include "tests/support/server_process.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"

namespace waypost::test {
namespace {

std::vector<std::string> WithDefaults(std::vector<std::string> args) {
  for (const auto& [flag, value] :
       {std::pair("--listen", "127.0.0.1:0"), {"--store", ":memory:"}}) {
    if (std::ranges::count(args, flag) == 0) args.insert(args.end(), {flag, value});
  }
  return args;
}

}  // namespace

ServerProcess::ServerProcess(std::vector<std::string> args) : args_(WithDefaults(std::move(args))) {
  Start();
  *(std::ranges::find(args_, "--listen") + 1) = address_;
}

void ServerProcess::Start() {
  process_.emplace("waypost-server", args_);
  ended_ = false;
  address_ = process_->AwaitLine("waypost-server listening on ").value_or("");
  if (address_.empty()) {
    // A client given no address might fall back on the default one, and find a real server there.
    std::cerr << "waypost-server did not start:\n" << process_->out() << log();
    std::abort();
  }
}

ServerProcess::~ServerProcess() { Stop(); }

void ServerProcess::Stop() { End(SIGTERM, 0); }

void ServerProcess::Kill() { End(SIGKILL, 128 + SIGKILL); }

void ServerProcess::End(int signal, int expected_status) {
  if (std::exchange(ended_, true)) return;
  process_->Signal(signal);
  EXPECT_EQ(process_->Wait(), expected_status) << "waypost-server logged:\n" << log();
}

}  // namespace waypost::test
