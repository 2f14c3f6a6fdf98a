#include "server/transport/grpc/peer_probe.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/tls_credentials_options.h>

#include <chrono>
#include <future>
#include <memory>
#include <vector>

#include "google/protobuf/wrappers.pb.h"

namespace waypost {
namespace {

// The probe sends no secret and learns one bit, so it does not verify the peer's certificate, which
// rarely names a replica's own address.
std::shared_ptr<grpc::ChannelCredentials> CreateProbeCredentials(const ServerOptions& options) {
  namespace tls = grpc::experimental;
  if (options.tls_cert.empty()) return grpc::InsecureChannelCredentials();
  tls::TlsChannelCredentialsOptions tls_options;
  tls_options.set_certificate_provider(std::make_shared<tls::StaticDataCertificateProvider>(
      options.tls_cert,
      std::vector<tls::IdentityKeyCertPair>{{options.tls_key, options.tls_cert}}));
  tls_options.watch_root_certs();
  tls_options.watch_identity_key_cert_pairs();
  tls_options.set_verify_server_certs(false);
  tls_options.set_check_call_host(false);
  tls_options.set_certificate_verifier(std::make_shared<tls::NoOpCertificateVerifier>());
  return tls::TlsCredentials(tls_options);
}

}  // namespace

bool IsStoreUpAt(const ServerOptions& options, const std::string& address) {
  // These have the wire format of HealthCheckRequest and HealthCheckResponse.
  google::protobuf::StringValue request;
  google::protobuf::Int32Value response;
  constexpr int kServing = 1;
  request.set_value(kStoreHealthService);

  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  grpc::TemplatedGenericStub<google::protobuf::StringValue, google::protobuf::Int32Value> stub(
      grpc::CreateCustomChannel(address, CreateProbeCredentials(options), arguments));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(1));
  const auto answered = std::make_shared<std::promise<bool>>();
  stub.UnaryCall(&context, "/grpc.health.v1.Health/Check", {}, &request, &response,
                 [answered](const grpc::Status& status) { answered->set_value(status.ok()); });
  return answered->get_future().get() && response.value() == kServing;
}

}  // namespace waypost
