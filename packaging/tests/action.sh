# shellcheck shell=bash
# The GitHub Action's scripts, run with the variables that a runner sets.
: "${root:?}" "${work:?}"

# act STATUS NAME=VALUE...
act() {
  local wanted=$1
  shift
  : >summary
  expect "$wanted" env "$@" bash "$GITHUB_ACTION_PATH/packaging/action/check"
  # The lines in which the runner looks for commands.
  awk '!token && sub(/^::stop-commands::/, "") { token = "::" $0 "::"; next }
    !token { print } $0 == token { token = "" }' "$work/output" >obeyed
  if grep -vE '^::(error|warning|notice)[ :]' obeyed; then fail "the runner would obey that line"; fi
  [[ $(grep -c '^## Link check ' summary) == 1 ]] || fail "the summary must have one verdict"
  if grep -q '^## .* no report$' summary && tail -n +2 summary | grep -vE '^(    |$)'; then
    fail "that is markup"
  fi
}

test_action() {
  need_repository
  export GITHUB_ACTION_PATH=$work/repository GITHUB_OUTPUT=$PWD/outputs \
    GITHUB_STEP_SUMMARY=$PWD/summary RUNNER_TEMP=$PWD/temp RUNNER_OS=Linux RUNNER_ARCH=X64
  action_definition
  action_build
  action_results
  action_hostile_text
  action_runs_once
}

action_definition() {
  local name
  if grep -E 'run: *([|>]|.*\$\{\{)' "$root/action.yml"; then
    fail "each script in action.yml must be one line, with no expression in it"
  fi
  grep -oP '\bINPUT_\K[A-Z_]+' "$root/packaging/action/check" | while read -r name; do
    holds "$root/action.yml" "INPUT_$name: \${{ inputs.$(tr A-Z_ a-z- <<<"$name") }}"
  done
}

action_build() {
  local build=$GITHUB_ACTION_PATH/packaging/action/build
  expect 0 bash "$build" key
  expect 0 bash "$build" key
  touch "$GITHUB_ACTION_PATH/src/new"
  expect 0 bash "$build" key
  rm "$GITHUB_ACTION_PATH/src/new"
  [[ $(uniq outputs | grep -c '^key=linkshift-') == 2 ]] || fail "the key must follow the source"

  mkdir dev-profile
  printf '#!/usr/bin/env bash\nexec %q "$@" --debug\n' "$(command -v cargo)" >dev-profile/cargo
  chmod +x dev-profile/cargo
  expect 0 env PATH="$PWD/dev-profile:$PATH" bash "$build" install
}

action_results() {
  cp -R "$work/good site" "$work/broken site" .
  act 0 INPUT_PATH="good site"
  holds summary "Link check passed"
  act 1 INPUT_PATH="broken site"
  holds obeyed "::error file=broken site/index.html,line=1,"
  holds summary "Link check failed"
  holds summary "broken site/index.html:1:10"
  holds summary gone.html
  act 2 INPUT_PATH="no site"
  holds summary "status 2 and no report"
  holds summary "no site"
  act 2 INPUT_PATH=
  printed "'path' is empty"
  act 127 INPUT_PATH="good site" INPUT_BINARY=./absent
  holds summary "status 127 and no report"

  act 1 INPUT_PATH="good site" INPUT_BASE_URL=/docs/
  holds obeyed missing-prefix
  act 1 INPUT_PATH="good site" INPUT_MOVE_TO=$'/one/\r\n\n /two/\n'
  holds obeyed /one/
  holds obeyed /two/
  echo 'ignore = "gone.html"' >"a config.toml"
  act 0 INPUT_PATH="broken site" INPUT_CONFIG="a config.toml"
  # Expanded by a shell, the glob would match this file and not the link.
  touch golden
  act 0 INPUT_PATH="broken site" INPUT_ARGS=$'--ignore "two words"\n--ignore go*'
  act 2 INPUT_PATH="good site" INPUT_ARGS="--ignore 'open"
  printed "is a quote left open"

  mkdir many
  seq --format '<a href="%0900g.html">a</a>' 2000 >many/index.html
  act 1 INPUT_PATH=many
  (($(wc -c <summary) < 1024 * 1024)) || fail "the summary is over GitHub's limit"
}

action_hostile_text() {
  local text input
  # shellcheck disable=SC2016
  for text in '$(touch ran)' '`touch ran`' '"; touch ran; "' "'; touch ran; '" \
    --write-baseline=ran $'x\n::add-mask::a\r::add-mask::b\n# <img src=x> ##[add-mask]c'; do
    for input in INPUT_PATH INPUT_BASE_URL INPUT_MOVE_TO INPUT_CONFIG; do
      act 2 INPUT_PATH="good site" "$input=$text"
    done
    act 2 INPUT_PATH="good site" INPUT_ARGS="--jobs $text"
    if [[ -e ran ]]; then fail "this input was run: $text"; fi
  done

  mkdir -- -pages
  echo '<a href="./a&#10;::add-mask::b&#13;%0A```<img src=x>">a</a>' >$'-pages/a,b\n::c.html'
  act 1 INPUT_PATH=-pages
  holds summary '<img src=x>'

  # A diff shows a page's own lines.
  mkdir fixable
  printf '::add-mask::a\n<a href="INDEX.html">a</a>\n' >fixable/index.html
  act 1 INPUT_PATH=fixable INPUT_ARGS="--fix --diff"
  printed ::add-mask::a
  holds summary case-mismatch
}

action_runs_once() {
  local port
  act 0 INPUT_PATH=fixable INPUT_ARGS=--fix
  holds fixable/index.html '"index.html"'

  mkdir served outside
  python3 -u -m http.server --bind 127.0.0.1 --directory served 0 >requests 2>&1 &
  background+=($!)
  wait_for grep -soP 'port \K\d+' requests >port
  port=$(<port)
  echo "<a href=http://127.0.0.1:$port/dead>a</a>" >outside/index.html
  printf '%s = true\n' external allow-private-hosts no-external-cache >outside.toml
  act 1 INPUT_PATH=outside INPUT_CONFIG=outside.toml INPUT_ARGS="--allow local-url" \
    NO_PROXY=127.0.0.1 no_proxy=127.0.0.1
  holds summary dead-external
  [[ $(grep -c 'HEAD /dead' requests) == 1 ]] || fail "the external link must be asked for once"
}
