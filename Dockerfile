FROM node:26-bookworm-slim AS node

FROM rust:1.100-bookworm AS build
COPY --from=node /usr/local /usr/local
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
# git is for teams' worktrees, and Python for the assistant's run_python_code.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git python3 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 caravan \
    && install -d -m 700 -o caravan /data
COPY --from=build /source/target/release/caravan /usr/local/bin/
USER caravan
# Within the container. Nothing outside reaches the port until it is published.
ENV CARAVAN_HOME=/data CARAVAN_BIND=0.0.0.0
VOLUME /data
EXPOSE 51200
ENTRYPOINT ["tini", "--", "caravan"]
CMD ["serve"]
