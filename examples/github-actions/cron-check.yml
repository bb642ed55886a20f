# Copy to .github/workflows/. It expects a Pulumi project at the repository's root, whose requirements.txt installs
# pulumi-takoform.
name: Cron check

on: pull_request

permissions:
  contents: read

jobs:
  check:
    # Forks and Dependabot get no secrets, so their previews cannot run. GitHub counts a skipped job as passed.
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: pulumi/actions@v7 # With no command, this only installs the CLI.
      - run: pip install -r requirements.txt

      - name: Preview
        env:
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          TAKOFORM_ENDPOINT: ${{ vars.TAKOFORM_ENDPOINT }}
          TAKOFORM_SPACE: ${{ vars.TAKOFORM_SPACE }} # As where you deploy, or the plan moves every trigger.
          TAKOFORM_TOKEN: ${{ secrets.TAKOFORM_TOKEN }}
        # A failed preview fails the next step, which says why.
        run: pulumi preview --stack prod --json --show-sames --show-replacement-steps > plan.json || true

      - name: Check
        shell: bash # Named, it has pipefail.
        # Without --strict a warning, such as a monthly job that becomes daily, is shown and does not fail.
        # To accept a finding that is meant, add its id and a reason to cron-accepted.txt, in the same pull request.
        run: >-
          takoform-cron check plan.json --strict --deny delete,repoint --accept cron-accepted.txt --format markdown
          | tee -a "$GITHUB_STEP_SUMMARY"
