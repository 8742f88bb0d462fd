# From the repository's root: docker build -f deploy/Dockerfile -t wugd .
FROM rust:1-slim-bookworm AS rust

FROM python:3.13-bookworm AS build
COPY --from=rust /usr/local/cargo /usr/local/cargo
COPY --from=rust /usr/local/rustup /usr/local/rustup
ENV CARGO_HOME=/usr/local/cargo RUSTUP_HOME=/usr/local/rustup PATH=/usr/local/cargo/bin:$PATH
WORKDIR /src
COPY pyproject.toml uv.lock ./
# hadolint ignore=DL3013
RUN pip install --no-cache-dir uv \
    && uv export --frozen --no-default-groups --no-emit-project --quiet -o requirements.txt \
    && python -m venv /opt/wugd \
    && /opt/wugd/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/wugd/bin/pip install --no-cache-dir --no-deps .

FROM python:3.13-slim-bookworm
RUN useradd --uid 10001 --user-group --home-dir /var/lib/wugd --create-home wugd
COPY --from=build /opt/wugd /opt/wugd
# With a key of its own, each container would print a sign-in link into its log, and leave an admin
# key behind in the database.
ENV PATH=/opt/wugd/bin:$PATH WUGD_HOME=/var/lib/wugd WUGD_HOST=0.0.0.0 WUGD_OWNER_KEY=false
USER 10001:10001
VOLUME /var/lib/wugd
EXPOSE 8000 50051
# For a worker, another port or TLS, replace or disable this.
HEALTHCHECK --interval=5s --start-period=30s \
    CMD ["env", "no_proxy=*", "python", "-c", \
         "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["wugd"]
CMD ["serve"]
