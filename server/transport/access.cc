#include "server/transport/access.h"

#include <openssl/sha.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace waypost {
namespace {

constexpr std::size_t kMinTokenBytes = 16;

}  // namespace

bool Grant::Allows(Scope scope, const std::string& graph) const {
  return std::ranges::any_of(rules, [&](const Rule& rule) {
    return rule.scope >= scope && graph.starts_with(rule.prefix);
  });
}

absl::StatusOr<Tokens> Tokens::Parse(const std::string& text) {
  Tokens tokens;
  int number = 0;
  for (const absl::string_view line :
       absl::StrSplit(absl::StripPrefix(text, "\xEF\xBB\xBF"), '\n')) {
    ++number;
    std::vector<std::string> words =
        absl::StrSplit(line, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
    words.erase(std::ranges::find_if(words, [](const auto& word) { return word.starts_with('#'); }),
                words.end());
    if (words.empty()) continue;
    const auto refuse = [&](const auto&... why) {
      return absl::InvalidArgumentError(absl::StrCat("line ", number, ": ", why...));
    };
    const bool writes = words.size() == 3 && absl::EqualsIgnoreCase(words[1], "write");
    if (words.size() != 3 || !(writes || absl::EqualsIgnoreCase(words[1], "read")))
      return refuse("expected TOKEN, then read or write, then a prefix or *");
    if (words[0].size() < kMinTokenBytes || !std::ranges::all_of(words[0], absl::ascii_isgraph))
      return refuse("a token is at least ", kMinTokenBytes, " printable ASCII characters");
    tokens.grants_[DigestOf(words[0])].rules.push_back(
        {writes ? Scope::kWrite : Scope::kRead, std::string(absl::StripSuffix(words[2], "*"))});
  }
  if (tokens.empty()) return absl::InvalidArgumentError("it holds no token");
  return tokens;
}

absl::StatusOr<const Grant*> Tokens::Authenticate(std::string_view authorization) const {
  static const Grant kEverything{{{Scope::kWrite, ""}}};
  constexpr std::string_view kScheme = "bearer ";
  if (empty()) return &kEverything;
  if (absl::AsciiStrToLower(std::string(authorization.substr(0, kScheme.size()))) != kScheme)
    return absl::UnauthenticatedError(
        "this server needs a token: send \"authorization: Bearer TOKEN\"");
  const auto found = grants_.find(DigestOf(authorization.substr(kScheme.size())));
  if (found == grants_.end())
    return absl::UnauthenticatedError("the token is not one of this server's");
  return &found->second;
}

Tokens::Digest Tokens::DigestOf(std::string_view token) {
  Digest digest;
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

}  // namespace waypost
