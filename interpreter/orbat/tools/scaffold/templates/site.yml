# Tests the rules in this repository, and publishes them as a site on GitHub Pages.
# Under Settings, Pages, the Source must be GitHub Actions.
name: Site

# Change only what is between these quotes.
env:
  # What the site is called.
  TITLE: ""
  # The games to publish, such as "old-world", with a space between two.
  GAMES: ""
  # For an event's own page: the file of its house rules, and its limit. Players cannot change them.
  PACK: ""
  POINTS: ""
  # The folder that has the rules.
  FOLDER: "."
  # Where Orbat is installed from. This may also be "orbat[site] @ git+REPOSITORY_URL".
  ORBAT: "./orbat.zip[site]"

on:
  push:
    branches: [main, master]
  workflow_dispatch:

permissions:
  contents: read

concurrency: site

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install Orbat
        run: |
          if [[ $ORBAT == ./orbat.zip* && ! -f orbat.zip ]]; then
            echo "::error::Download Orbat's repository as a zip, and add it to this one as orbat.zip."
            exit 1
          fi
          python -m pip install --quiet "$ORBAT"
      - name: Fetch the games
        env:
          ORBAT_GITHUB_TOKEN: ${{ github.token }}
        run: |
          for game in $GAMES; do
            orbat get "$game"
          done
      - name: Test the rules
        run: |
          if grep --recursive --quiet --include='*.orbat' --exclude-dir='.?*' '^test ' "$FOLDER"; then
            orbat test "$FOLDER"
          fi
      - name: Build the site
        run: |
          options=(--title "$TITLE")
          for game in $GAMES; do options+=(--game "$game"); done
          if [[ -n $PACK ]]; then options+=(--with "$PACK"); fi
          if [[ -n $POINTS ]]; then options+=(--points "$POINTS"); fi
          orbat site "$FOLDER" -o "$RUNNER_TEMP/site" "${options[@]}"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/site

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
