// Who may read and write which graphs.

#ifndef WAYPOST_SERVER_TRANSPORT_ACCESS_H_
#define WAYPOST_SERVER_TRANSPORT_ACCESS_H_

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace waypost {

enum class Scope { kRead, kWrite };

// What one caller may do.
struct Grant {
  struct Rule {
    Scope scope;  // kWrite includes kRead.
    std::string prefix;
  };

  bool Allows(Scope scope, const std::string& graph) const;

  std::vector<Rule> rules;
};

// Immutable, and so safe to read from any thread. No error holds a token.
class Tokens {
 public:
  // Lets anyone do everything.
  Tokens() = default;
  // Takes lines of "TOKEN read|write PREFIX". docs/access.md gives the format.
  static absl::StatusOr<Tokens> Parse(const std::string& text);

  bool empty() const { return grants_.empty(); }

  // Takes the value of an `authorization` header. The grant lives as long as this does.
  absl::StatusOr<const Grant*> Authenticate(std::string_view authorization) const;

 private:
  // Comparing digests, and not tokens, keeps the time of a refusal from telling anything.
  using Digest = std::array<unsigned char, 32>;
  static Digest DigestOf(std::string_view token);

  std::map<Digest, Grant> grants_;
};

}  // namespace waypost

#endif  // WAYPOST_SERVER_TRANSPORT_ACCESS_H_
