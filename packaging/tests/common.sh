# shellcheck shell=bash
# Assertions, and what several parts of packaging/test work on.
: "${root:?}" "${work:?}" "${version:?}"

fail() {
  echo "packaging: FAILED: $*" >&2
  exit 1
}

# expect STATUS COMMAND...: runs it, and keeps its output for `printed`.
expect() {
  local wanted=$1 status=0
  shift
  "$@" >"$work/output" 2>&1 || status=$?
  if ((status != wanted)); then
    cat "$work/output" >&2
    fail "status $status, not $wanted, from: $*"
  fi
}

holds() {
  grep -qF -- "$2" "$1" || { cat "$1" >&2 && fail "$1 lacks: $2"; }
}

printed() {
  holds "$work/output" "$1"
}

wait_for() {
  for _ in {1..600}; do
    if "$@"; then return; fi
    sleep 0.1
  done
  fail "gave up waiting for: $*"
}

make_sites() {
  mkdir "$work/good site" "$work/broken site"
  echo '<h1 id=a>A</h1><a href="/index.html#a">a</a>' >"$work/good site/index.html"
  echo '<a href="gone.html">gone</a>' >"$work/broken site/index.html"
}

# try_installed COMMAND...: a pass, a failure, a usage error and standard input.
try_installed() {
  expect 0 "$@" --version
  printed "linkshift $version"
  expect 0 "$@" check "$work/good site"
  printed "0 errors"
  expect 1 "$@" check "$work/broken site"
  printed gone.html
  expect 2 "$@" check "$work/no site"
  expect 0 "$@" list - --base-url https://example.org/a/ <"$work/broken site/index.html"
  printed https://example.org/a/gone.html
}

# Builds $work/linkshift, a copy that later builds leave alone.
need_binary() {
  if [[ -e $work/linkshift ]]; then return; fi
  expect 0 cargo build --locked --manifest-path "$root/Cargo.toml"
  cp "$CARGO_TARGET_DIR/debug/linkshift" "$work/linkshift"
}

# Makes $work/repository, with one commit of the checkout as it is now, uncommitted changes too.
need_repository() {
  if [[ -e $work/repository ]]; then return; fi
  git init --quiet "$work/repository"
  git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar -C "$root" --null --ignore-failed-read -T - -c | tar -C "$work/repository" -xm
  git -C "$work/repository" add --all
  git -C "$work/repository" -c user.name=Test -c user.email=test@example.org \
    commit --quiet --no-gpg-sign --message Snapshot
}
