# Any Debian 12 image will do as BASE.
ARG BASE=debian:bookworm-slim
# Any image with /bin/micromamba will do as MICROMAMBA.
ARG MICROMAMBA=mambaorg/micromamba:2

FROM $MICROMAMBA AS micromamba

FROM $BASE AS build
WORKDIR /src
COPY --from=micromamba /bin/micromamba /usr/local/bin/
COPY scripts/common.sh scripts/install-toolchain scripts/
RUN scripts/install-toolchain /opt/toolchain
ENV PATH=/opt/toolchain/bin:$PATH
RUN bash -ec 'source scripts/common.sh; install_build_packages; install_packages dpkg-dev file'
COPY . .
# ccache hashes the locale. With the usual one, a cache that is mounted from the host can hit.
ENV LANG=C.UTF-8
RUN bash -ec 'source scripts/common.sh; cmake --preset release -DWAYPOST_TESTS=OFF -DCMAKE_UNITY_BUILD=ON; build_deb /out'

FROM $BASE
RUN --mount=type=bind,from=build,source=/out,target=/mnt \
    apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends /mnt/*.deb \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-log-init --home-dir /data --shell /usr/sbin/nologin waypost \
    && install -d -o waypost -g waypost -m 700 /data

# The server refuses this address until it is given tokens or a client CA: see docs/install.md.
ENV WAYPOST_LISTEN=0.0.0.0:7311 WAYPOST_STATUS_LISTEN=0.0.0.0:7313 WAYPOST_STORE=/data
USER 10001:10001
VOLUME /data
EXPOSE 7311 7313
HEALTHCHECK --interval=10s --timeout=5s --start-period=10m CMD ["bash", "-ec", \
    "exec 3<>/dev/tcp/127.0.0.1/${WAYPOST_STATUS_LISTEN##*:}; printf 'GET /readyz HTTP/1.0\\r\\n\\r\\n' >&3; read -r _ code _ <&3; [[ $code == 200 ]]"]
ENTRYPOINT ["waypost-server"]
