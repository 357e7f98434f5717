# For GitHub Actions: save it as .github/workflows/rules.yml, and put where you keep fuzzylang in
# place of REPOSITORY and REVISION.
name: rules

on:
  pull_request:
    paths: ["**.fuzz"]

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "git+REPOSITORY@REVISION"
      # Add `--data applicants.csv` before `--git` to show the effect. No row of it is printed.
      - name: Say what changed
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          GIT_EXTERNAL_DIFF: fuzzylang diff --format markdown --git --
        run: git diff "$BASE...HEAD" -- '*.fuzz' >> "$GITHUB_STEP_SUMMARY"
      - name: Check and test
        run: |
          git ls-files -z '*.fuzz' | xargs -0 -r fuzzylang fmt --check --
          git ls-files -z '*.fuzz' | xargs -0 -r fuzzylang check --
          git ls-files -z '*.fuzz' | xargs -0 -r fuzzylang test --
