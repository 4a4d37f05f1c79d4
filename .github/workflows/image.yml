# Builds the image, and runs it as docs/install.md says: as a server, with its browser, and as a worker.
name: Image

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  image:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: docker run --rm -i hadolint/hadolint < Dockerfile
      - run: docker build -t advent-search .
      - run: bash packaging/try_image.sh
