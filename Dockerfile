# `docker build --target browser` makes the image that can also verify web games, and
# `--target godot` the one for Godot 4 games.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/packages scripts/
RUN scripts/packages build
COPY . .
RUN make -j"$(nproc)" deb

FROM ${BASE} AS server
COPY --from=build /src/build/runjudge_*.deb /tmp/
# Webhooks and sign-in over HTTPS need ca-certificates, which libcurl only recommends.
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/runjudge_*.deb ca-certificates curl \
    && rm -rf /tmp/runjudge_*.deb /var/lib/apt/lists/* \
    && install -d -m 700 -o 10001 -g 10001 /data \
    && install -d /games
USER 10001:10001
ENV RUNJUDGE_DATA=/data RUNJUDGE_GAMES=/games RUNJUDGE_LISTEN=0.0.0.0:8080
# That user has no home, where `game check` and `verify` would keep Godot's imports.
ENV XDG_CACHE_HOME=/tmp
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=5s \
    CMD curl -fsS --noproxy '*' "http://127.0.0.1:${RUNJUDGE_LISTEN##*:}/readyz" || exit 1
ENTRYPOINT ["runjudge"]
CMD ["serve"]

FROM server AS browser
USER root
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium-headless-shell fonts-liberation \
    && rm -rf /var/lib/apt/lists/*
USER 10001:10001

# It has no tools for videos, as those also need namespaces, which most containers refuse.
FROM server AS godot
USER root
RUN /usr/share/runjudge/fetch-godot /opt/godot && ln -s /opt/godot/godot /usr/local/bin/godot
USER 10001:10001

# The last stage is the default.
FROM server
