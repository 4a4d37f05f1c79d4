# For `serve --http` (the default) and `worker`: see docs/install.md.
FROM python:3.11-slim-trixie

# Pinned versions would hold back Chromium's security fixes.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium fonts-liberation fonts-noto-cjk tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home advent \
    && install -d -o advent -g advent -m 700 /data

COPY . /source
RUN pip install --no-cache-dir "/source[redis]"

ENV ADVENT_HOME=/data \
    ADVENT_OUTPUT_DIR=/data/output \
    HF_HOME=/data/models \
    ADVENT_REPLY_FORMAT=text
USER 10001
WORKDIR /home/advent
VOLUME /data
EXPOSE 8765

# Chromium leaves orphans, which only an init process reaps.
ENTRYPOINT ["tini", "--", "advent"]
CMD ["serve", "--http", "0.0.0.0:8765"]
