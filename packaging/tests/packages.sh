# shellcheck shell=bash
# Each way to install linkshift. Every part starts in an empty directory outside the checkout.
: "${root:?}" "${work:?}" "${version:?}"

test_crate() {
  expect 0 cargo package --locked --allow-dirty --no-verify --manifest-path "$root/Cargo.toml"
  # With the archive's old dates, cargo would take an earlier build for this one.
  tar -xmf "$CARGO_TARGET_DIR/package/linkshift-$version.crate"
  expect 0 cargo install --debug --locked --root prefix --path "linkshift-$version"
  try_installed prefix/bin/linkshift
}

test_git() {
  need_repository
  expect 0 cargo install --debug --locked --root prefix --git "file://$work/repository" linkshift
  try_installed prefix/bin/linkshift
}

test_npm() {
  local launcher=project/node_modules/.bin/linkshift signal pid
  install_tarball() {
    rm -rf project
    expect 0 "$root/packaging/npm/pack" . "$@"
    expect 0 npm install --prefix project --offline --ignore-scripts "./linkshift-$version.tgz"
  }
  need_binary
  install_tarball "$work/linkshift" "win32-x64=$work/linkshift"
  try_installed "$launcher"
  [[ -e project/node_modules/linkshift/binaries/win32-x64/linkshift.exe ]] || fail "no .exe"

  # The binary waits for input that never comes. Node tells a signal from a status, as bash cannot.
  mkfifo input
  for signal in HUP INT TERM; do
    node "$root/packaging/tests/ending.mjs" "$launcher" list - <>input >ending &
    background+=($!)
    wait_for pgrep --parent $! >launcher.pid
    wait_for pgrep --parent "$(<launcher.pid)" --exact linkshift >binary.pid
    pid=$(<binary.pid)
    background+=("$pid")
    kill -s "$signal" "$(<launcher.pid)"
    wait_for test -s ending
    holds ending "SIG$signal"
    if [[ -e /proc/$pid ]]; then fail "the binary outlived SIG$signal to the launcher"; fi
    background=()
  done

  echo '#!/no/such/loader' >foreign
  install_tarball foreign
  expect 2 "$launcher" --version
  printed "does not start"

  install_tarball aix-ppc64=foreign
  expect 2 "$launcher" --version
  printed "this package has no binary for linux-"
  printed "only for aix-ppc64"
}

test_archive() {
  need_binary
  expect 0 "$root/packaging/archive" . some-linux "$work/linkshift"
  tar -xf "linkshift-$version-some-linux.tar.gz" --strip-components 1
  try_installed ./linkshift
  holds man/linkshift.1 .TH
  holds man/linkshift-check.1 baseline
  holds man/linkshift-rewrite.1 style
  for script in completions/*; do holds "$script" move-to; done
  expect 0 bash -c 'source completions/linkshift.bash && complete -p linkshift'
}

test_hook() {
  need_repository
  export PRE_COMMIT_HOME=$PWD/home
  git init --quiet project
  cd project || exit
  cp -R "$work/good site" site
  cat >.pre-commit-config.yaml <<END
repos:
  - repo: $work/repository
    rev: $(git -C "$work/repository" rev-parse HEAD)
    hooks:
      - id: linkshift
        args: [site]
END
  git add --all
  expect 0 pre-commit run --verbose
  printed "0 errors"
  cp "$work/broken site/index.html" site
  git add --all
  expect 1 pre-commit run
  printed gone.html
}
