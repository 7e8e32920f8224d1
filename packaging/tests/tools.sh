# shellcheck shell=bash
# The tools of packaging/test, and the lints.
: "${root:?}" "${work:?}"

tools=$CARGO_TARGET_DIR/packaging

install_tools() {
  local python=(pre-commit==4.7.0 check-jsonschema==0.40.0 ruff==0.17.8)
  local node=(eslint@10.17.0 @eslint/js@10.0.1 typescript@7.1.2 @types/node@18.19.130)
  local conda=(actionlint=1.7.12)
  # A virtual environment does not survive a move, so its place is part of the stamp.
  local stamp="$tools ${python[*]} ${node[*]} ${conda[*]}"
  if [[ $(cat "$tools/stamp" 2>/dev/null) != "$stamp" ]]; then
    echo "packaging: installing tools"
    rm -rf "$tools"
    expect 0 python3 -m venv "$tools/python"
    expect 0 "$tools/python/bin/pip" install "${python[@]}"
    expect 0 npm install --prefix "$tools/node" --ignore-scripts --no-audit "${node[@]}"
    expect 0 micromamba create --yes --prefix "$tools/conda" --channel conda-forge "${conda[@]}"
    echo "$stamp" >"$tools/stamp"
  fi
  PATH=$tools/python/bin:$tools/node/node_modules/.bin:$tools/conda/bin:$PATH
}

test_lint() {
  # Each YAML block of the manual, as a file named after its first line, a comment with its path.
  awk '/^```/ { file = ""; is_first = /yaml/; next }
    is_first { is_first = 0; file = $2; gsub(/.*\/|^\./, "", file); file = NR "-" file }
    file { print > file }' "$root/docs/ci.md"
  expect 0 actionlint ./*-links.yml
  expect 0 check-jsonschema --builtin-schema vendor.gitlab-ci ./*-gitlab-ci.yml
  expect 0 pre-commit validate-config ./*-pre-commit-config.yaml

  cd "$root" || exit
  expect 0 shellcheck --external-sources packaging/{test,version,archive,npm/pack} \
    packaging/action/{build,check} packaging/tests/*.sh
  expect 0 actionlint
  expect 0 check-jsonschema --builtin-schema vendor.github-actions action.yml
  expect 0 pre-commit validate-manifest .pre-commit-hooks.yaml
  expect 0 env NODE_PATH="$tools/node/node_modules" eslint --max-warnings 0 packaging
  expect 0 tsc --noEmit --allowJs --checkJs --strict --module nodenext --skipLibCheck \
    --typeRoots "$tools/node/node_modules/@types" --types node packaging/*/*.mjs
}
