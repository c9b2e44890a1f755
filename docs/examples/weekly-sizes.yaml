# Opens a pull request with new sizes each Monday, or updates the one that is open.
# Copy this to .github/workflows/, and let Actions create pull requests in the repository's settings.
name: Weekly sizes
on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:
permissions:
  contents: write
  pull-requests: write
concurrency: weekly-sizes
jobs:
  sizes:
    runs-on: ubuntu-latest # It must be able to reach the cluster.
    steps:
      - uses: actions/checkout@v4

      - name: Get Trimtab
        env:
          ARCHIVE: ${{ vars.TRIMTAB_ARCHIVE }} # the address of a release's trimtab_VERSION_linux_amd64.tar.gz
          SHA256: ${{ vars.TRIMTAB_SHA256 }} # its checksum, from checksums.txt
        run: |
          cd "$RUNNER_TEMP"
          curl --fail --silent --show-error --location --output trimtab.tar.gz "$ARCHIVE"
          echo "$SHA256  trimtab.tar.gz" | sha256sum --check
          tar -xzf trimtab.tar.gz trimtab

      - name: Write the sizes
        env:
          CLUSTER: ${{ secrets.READ_ONLY_KUBECONFIG }}
        run: |
          (umask 077 && printf '%s' "$CLUSTER" >"$RUNNER_TEMP/kubeconfig")
          # 3 means that some things could not be written. The pull request lists them.
          "$RUNNER_TEMP/trimtab" scan -A -f k8s/ --write -o markdown --kubeconfig "$RUNNER_TEMP/kubeconfig" \
            >"$RUNNER_TEMP/body.md" || [ $? -eq 3 ]
          cat "$RUNNER_TEMP/body.md" >>"$GITHUB_STEP_SUMMARY"

      - name: Open the pull request
        env:
          # A pull request that this token opens starts no other workflow. Use an app's token to have your checks run.
          GH_TOKEN: ${{ github.token }}
          BRANCH: trimtab/weekly-sizes
        run: |
          git diff --quiet && exit 0
          git switch --create "$BRANCH"
          git -c user.name=trimtab -c user.email=trimtab@users.noreply.github.com commit --all --message "Size workloads by the last week's usage"
          git push --force origin "$BRANCH"
          if [ -n "$(gh pr list --head "$BRANCH" --json number --jq '.[].number')" ]; then
            gh pr edit "$BRANCH" --body-file "$RUNNER_TEMP/body.md"
          else
            gh pr create --head "$BRANCH" --title "Size workloads by the last week's usage" --body-file "$RUNNER_TEMP/body.md"
          fi
