name: linkshift
description: Check the links of a built static site, with annotations and a job summary
branding:
  icon: link
  color: blue

inputs:
  path:
    description: The directory that holds the built site
    required: true
  base-url:
    description: Where the site is served, as a URL or a path alone
  move-to:
    description: Also report what breaks at these URLs, one a line
  config:
    description: A configuration file to read in place of linkshift.toml. It is trusted to write files.
  args:
    description: Further options of `linkshift check`. Quotes group words, and nothing is expanded.
  binary:
    description: A linkshift that is already installed. Without it, the action builds its own.

# Inputs reach the scripts only through the environment, where no shell reads them as code.
# Nested actions are pinned to a commit, since some organisations refuse an action if they are not.
runs:
  using: composite
  steps:
    - id: source
      if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action/build" key
    - id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/linkshift
        key: ${{ steps.source.outputs.key }}
    - id: build
      if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action/build" install
    # Saved before the check, so that a site with broken links does not build on every run.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/linkshift
        key: ${{ steps.source.outputs.key }}
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action/check"
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_MOVE_TO: ${{ inputs.move-to }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BINARY: ${{ inputs.binary }}
