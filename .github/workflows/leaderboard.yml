# Builds leaderboard/ from the scores that the package ships, and the manual in leaderboard/manual/.
# Publishes both on GitHub Pages.
# In the repository's settings, set Pages > Source to "GitHub Actions".
name: Leaderboard

on:
  push:
    branches: [main]
    paths:
      - "lagbench/**"
      - "leaderboard/**"
      - "docs/**"
      - "*.md"
      - pyproject.toml
      - Makefile
      - .github/workflows/leaderboard.yml
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: leaderboard
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
          cache: pip
      - run: make leaderboard MANUAL=manual/
      - run: make docs
      # The site needs no store.
      - run: rm -f leaderboard/results.sqlite leaderboard/core/results.sqlite
      - uses: actions/upload-pages-artifact@v5
        with:
          path: leaderboard

  # A job of its own, so that the methods' code never runs with the right to publish.
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
