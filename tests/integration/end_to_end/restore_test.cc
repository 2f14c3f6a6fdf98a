// What clients report when a restored store uses a version number again.

#include <filesystem>
#include <memory>
#include <string>

#include "client/game_client.h"
#include "tests/integration/end_to_end/durable_fixture.h"

namespace waypost::test {
namespace {

using enum absl::StatusCode;

// The backup holds version 1, and `client_` has written version 2 since.
class RestoreTest : public DurableTest {
 protected:
  RestoreTest() {
    Draw("A>B 1, B>C 2");
    server_.Stop();
    std::filesystem::copy(StorePath(), backup_.Path("store"));
    server_.Start();
    AwaitServer();
    lost_history_id_ = Edit({Road('A', 'B', 5)}).value().history_id();
  }

  // Restores the backup, on which another client then writes a different version 2.
  void RestoreAndDiverge() {
    server_.Stop();
    std::filesystem::remove_all(StorePath());
    std::filesystem::copy(backup_.Path("store"), StorePath());
    server_.Start();
    AwaitServer();
    ASSERT_THAT(Client(server_.address()).EditGraph(kGraph, {Road('A', 'B', 7)}), HasVersion(2));
  }

  const test::TempDir backup_;
  std::uint64_t lost_history_id_ = 0;
};

TEST_F(RestoreTest, AWatchDoesNotResumeOntoAnotherHistory) {
  const auto watch = Client(server_.address()).WatchGraph(kGraph);
  ASSERT_THAT(watch->Next(), HasVersion(2));
  RestoreAndDiverge();
  const Client other_client(server_.address());
  ASSERT_THAT(other_client.EditGraph(kGraph, {Road('A', 'B', 8)}), HasVersion(3));
  EXPECT_EQ(watch->Next().status().code(), kOutOfRange);
  EXPECT_EQ(client_.WatchGraph(kGraph, 2)->Next().status().code(), kOutOfRange);
  EXPECT_EQ(other_client.WatchGraph(kGraph, 2, lost_history_id_)->Next().status().code(),
            kOutOfRange);
  EXPECT_THAT(client_.WatchGraph(kGraph, 1)->Next(), HasVersion(1));  // Both histories have it.
}

TEST_F(RestoreTest, ExpectedVersionDoesNotMatchAnotherHistory) {
  const Client describing_client(server_.address());
  ASSERT_THAT(describing_client.DescribeGraph(kGraph), HasVersion(2));
  const Client exporting_client(server_.address());
  ASSERT_THAT(exporting_client.ExportGraph(kGraph, [](auto&) { return absl::OkStatus(); }), IsOk());
  const Client watching_client(server_.address());
  ASSERT_THAT(watching_client.WatchGraph(kGraph)->Next(), HasVersion(2));
  RestoreAndDiverge();
  for (const Client& client : {client_, describing_client, exporting_client, watching_client}) {
    ASSERT_EQ(client.DeleteGraph(kGraph, {.expected_version = 2}).status().code(), kAborted);
  }
  GameClient game(client_);
  ASSERT_THAT(game.Submit(kGraph, {Road('A', 'B', 9)}, {.expected_version = 2}), IsOk());
  ASSERT_TRUE(Eventually([&] {
    for (const TicketResult& result : game.Poll()) EXPECT_EQ(result.status.code(), kAborted);
    return game.open_tickets() == 0;
  }));

  ASSERT_THAT(client_.DescribeGraph(kGraph), HasVersion(2));
  const WriteOptions stale = {.expected_version = 2, .expected_history_id = lost_history_id_};
  EXPECT_EQ(Edit({Road('A', 'B', 9)}, stale).status().code(), kAborted);
  EXPECT_THAT(Edit({Road('A', 'B', 9)}, {.expected_version = 2}), HasVersion(3));
}

}  // namespace
}  // namespace waypost::test
